restage_module(scheduler_spark scheduler_program spark_launch)

# Like the plugin, the Java side is compiled on first use, against the user's own Spark.
restage_embed_sources(scheduler_spark SEAT_SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/java)
