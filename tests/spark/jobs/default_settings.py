"""Spreads rows by a random salt under Spark's defaults, which give so small a shuffle a single reader."""

from common import *

spark = SparkSession.builder.appName("default_settings").getOrCreate()
salted = orders(spark).withColumn("salt", F.floor(new_random() * 100))
salted.repartition("salt").drop("salt").write.mode("append").parquet(out("orders"))
