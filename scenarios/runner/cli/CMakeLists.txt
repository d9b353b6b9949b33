restage_module(cli findings)

add_executable(restage main.c)
target_link_libraries(restage PRIVATE cli)
if(NOT RESTAGE_SANITIZE)
  target_link_options(restage PRIVATE -static-libgcc) # one library less to load
endif()
set_target_properties(restage PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
