"""Gathers lists whose order follows the fetches, and files them by a steady key."""

from common import *

spark = session("baskets")
lists = orders(spark).groupBy("customer").agg(F.collect_list("order_id").alias("orders"), F.avg("cents").alias("mean"))
lists.repartition(5, F.col("customer") % 10).write.parquet(out("baskets"))
