"""A random id passes through one shuffle harmlessly, and routes the rows of the next."""

from common import *

spark = session("late_routing")
stamped = orders(spark).withColumn("event", new_uuid()).repartition(4, "customer")
ranked = stamped.withColumn("nth", F.row_number().over(Window.partitionBy("customer").orderBy("order_id")))
ranked.withColumn("loaded", F.current_timestamp()).repartition(6, "event").write.parquet(out("events"))
