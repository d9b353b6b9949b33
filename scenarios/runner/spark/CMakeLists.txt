restage_module(spark run spark_launch)
