"""Gives shuffled records their positions, and batches them by position."""

from common import *

spark = session("indexed_batches")
shuffled = spark.sparkContext.range(0, 3000, 1, 4).map(lambda i: (i % 50, {"id": i})).partitionBy(3)
batches = shuffled.values().zipWithIndex().map(lambda p: (p[1] // 100, p[0]["id"])).partitionBy(6)
print("distinct ids:", len(set(batches.values().collect())))
