"""Routes rows by a random salt, which a checkpoint has made permanent."""

from common import *

spark = session("checkpointed_salt")
spark.sparkContext.setCheckpointDir(out("checkpoints"))
salted = orders(spark).withColumn("salt", F.floor(new_random() * 50)).checkpoint()
salted.repartition(6, "salt").write.parquet(out("orders"))
