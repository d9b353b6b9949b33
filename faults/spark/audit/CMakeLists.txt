restage_module(spark_audit spark_log oracle)
