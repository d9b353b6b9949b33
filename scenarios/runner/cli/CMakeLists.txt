restage_module(cli findings)

add_executable(restage main.c)
target_link_libraries(restage PRIVATE cli)
target_link_options(restage PRIVATE $<$<NOT:$<BOOL:${RESTAGE_SANITIZE}>>:-static-libgcc>) # one library less to load
set_target_properties(restage PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
