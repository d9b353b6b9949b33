"""Stamps cached rows with random ids, and sends each row to one of two outputs by a steady test."""

from common import *

spark = session("valid_and_rejected")
stamped = orders(spark).withColumn("row_id", new_uuid()).cache()
stamped.where("cents >= 500").write.parquet(out("valid"))
stamped.where("cents < 500").write.parquet(out("rejected"))
