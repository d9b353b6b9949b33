restage_module(runner sequence oracle defects external sim explore spark PkgConfig::yaml-0.1)

add_executable(restage cli/main.c)
target_link_libraries(restage PRIVATE runner)
set_target_properties(restage PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
