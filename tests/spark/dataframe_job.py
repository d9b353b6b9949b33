"""An ordinary DataFrame job with two shuffles, which knows nothing of restage."""

from pyspark.sql import SparkSession, functions

spark = SparkSession.builder.config("spark.sql.shuffle.partitions", "4").getOrCreate()
rows = spark.range(0, 10000, numPartitions=6)
sums = rows.groupBy((rows.id % 100).alias("key")).agg(functions.sum("id").alias("sum"))
print("total", sums.agg(functions.sum("sum")).collect()[0][0])
spark.stop()
