"""Appends randomly spread rows to a table over JDBC, in an embedded Derby."""

from common import *

spark = session("jdbc_export")
salted = orders(spark, 200).withColumn("salt", F.floor(new_random() * 50)).repartition(3, "salt")
salted.write.jdbc("jdbc:derby:memory:shop;create=true", "orders", mode="append")
