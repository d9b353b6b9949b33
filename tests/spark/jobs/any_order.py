"""Picks any order of each customer, and keeps it with its customer."""

from common import *

spark = session("any_order")
picked = orders(spark).dropDuplicates(["customer"])
picked.repartition(5, F.col("customer") % 10).write.parquet(out("picked"))
