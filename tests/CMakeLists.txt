pkg_check_modules(criterion REQUIRED IMPORTED_TARGET criterion)

# Test bodies are macros that declare nothing up front.
add_compile_options(-Wno-missing-prototypes -Wno-shadow)
add_compile_definitions(RESTAGE_BINARY="$<TARGET_FILE:restage>" SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                        BUILD_DIR="${PROJECT_BINARY_DIR}")
include_directories(${PROJECT_SOURCE_DIR})

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC runner PkgConfig::criterion)
if(RESTAGE_SANITIZE)
  target_compile_definitions(test_support PRIVATE UNDER_SANITIZER)
endif()

# unit/ works in-process and also runs under memcheck; end_to_end/ drives the built command.
foreach(suite unit end_to_end)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${suite}/*.c)
  add_executable(${suite}_tests ${sources})
  target_link_libraries(${suite}_tests PRIVATE test_support)
  add_dependencies(${suite}_tests restage)
  add_test(NAME ${suite} COMMAND ${suite}_tests)
endforeach()

# Deliberate memory bugs, with which ci/test proves that ci/memcheck can fail.
add_executable(canary_tests canaries/memory.c)
target_link_libraries(canary_tests PRIVATE PkgConfig::criterion)

# The same for ci/sanitize.
add_executable(sanitizer_canary canaries/sanitizers.c)
target_link_libraries(sanitizer_canary PRIVATE Threads::Threads)

add_executable(restage_with_canaries canaries/executor.c ${PROJECT_SOURCE_DIR}/scenarios/runner/cli/main.c)
target_link_libraries(restage_with_canaries PRIVATE runner)
target_link_options(restage_with_canaries PRIVATE LINKER:--wrap=workers_launch)
add_dependencies(end_to_end_tests restage_with_canaries)

# Prints random scenarios for the soak in bench/explore.py.
add_executable(random_job bench/random_job.c support/random_job.c)
target_link_libraries(random_job PRIVATE base)

target_link_libraries(unit_tests PRIVATE librestage)

# So that it is compiled and linted with the rest; the install test builds it against the installed library.
add_library(library_example OBJECT ${PROJECT_SOURCE_DIR}/scenarios/library/recovery_test.c)
target_link_libraries(library_example PRIVATE librestage PkgConfig::criterion)
target_compile_definitions(library_example PRIVATE EXAMPLE="example.yaml")
add_dependencies(end_to_end_tests librestage)

add_executable(oracle_bench bench/oracle.c support/large_run.c)
target_link_libraries(oracle_bench PRIVATE oracle)

add_executable(empty_processes bench/empty_processes.c)
target_link_libraries(empty_processes PRIVATE PkgConfig::libuv)

add_executable(library_user bench/library_user.c)
target_link_libraries(library_user PRIVATE librestage)

add_subdirectory(fuzz)
