import random
from pyspark.sql import SparkSession, functions as F

spark = SparkSession.builder.getOrCreate()
salt = F.udf(lambda: random.randrange(100), "int")
orders = spark.range(4000).withColumn("salt", salt())
orders.repartition("salt").drop("salt").write.parquet("orders")
