"""Numbers orders after a shuffle, and files them by a steady key: no row is lost, but numbers repeat."""

from common import *

spark = session("invoice_numbers")
numbered = orders(spark).repartition(4, "cents").withColumn("invoice", F.monotonically_increasing_id())
numbered.repartition(6, "customer").write.parquet(out("invoices"))
