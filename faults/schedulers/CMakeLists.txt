add_subdirectory(defects)
add_subdirectory(program)
restage_module(schedulers defects scheduler_program)
