"""Sorts stamped rows, which samples them first, and prints the time."""

from common import *

spark = session("sorted_report")
stamped = orders(spark).withColumn("receipt", new_uuid()).repartition(4, "customer")
stamped.orderBy("cents", "order_id").write.csv(out("report"), header=True)
stamped.show(3)
print("run", uuid.uuid4())
