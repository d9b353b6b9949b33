"""Caches random ids, but only one output shows them."""

from common import *

spark = session("cached_receipts")
stamped = orders(spark).withColumn("receipt", new_uuid()).cache()
print("orders:", stamped.count())
stamped.write.parquet(out("receipts"))
stamped.groupBy("customer").sum("cents").write.csv(out("totals"))
