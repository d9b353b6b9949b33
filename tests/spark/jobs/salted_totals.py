"""Sums in two rounds, under a random salt. Each partial sum keeps its key, but not its rows."""

from common import *

spark = session("salted_totals")
salted = orders(spark).select((F.col("customer") % 3).alias("region"), "cents", F.floor(new_random() * 4).alias("salt"))
parts = salted.groupBy("region", "salt").agg(F.sum("cents").alias("cents"))
print(sorted(parts.groupBy("region").sum("cents").collect()))
