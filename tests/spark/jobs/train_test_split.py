"""Splits cached rows by a random draw. A rebuilt cache puts test rows in the training set."""

from common import *

spark = session("train_test_split")
drawn = orders(spark).withColumn("draw", new_random()).cache()
drawn.where("draw < 0.8").drop("draw").write.json(out("train"))
drawn.where("draw >= 0.8").drop("draw").write.json(out("test"))
