"""Sums in two rounds, under a salt made from the key."""

from common import *

spark = session("salted_totals_keyed")
salted = orders(spark).select((F.col("customer") % 3).alias("region"), "cents", (F.col("order_id") % 4).alias("salt"))
parts = salted.groupBy("region", "salt").agg(F.sum("cents").alias("cents"))
print(sorted(parts.groupBy("region").sum("cents").collect()))
