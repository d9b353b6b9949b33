add_subdirectory(defects)
add_subdirectory(program)
add_subdirectory(spark)
restage_module(schedulers defects scheduler_program scheduler_spark)
