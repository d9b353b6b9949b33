restage_module(cli findings)

add_executable(restage main.c)
target_link_libraries(restage PRIVATE cli)
set_target_properties(restage PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
