"""Numbers orders by a unique column, and files them by customer."""

from common import *

spark = session("invoice_numbers_ordered")
numbering = F.row_number().over(Window.partitionBy(F.col("cents") % 4).orderBy("order_id"))
orders(spark).withColumn("invoice", numbering).repartition(6, "customer").write.parquet(out("invoices"))
