# The targets are in every build, since the unit tests run what they once found through them.
file(GLOB sources CONFIGURE_DEPENDS targets/*.c)
add_library(fuzz_targets STATIC ${sources})
target_link_libraries(fuzz_targets PUBLIC cli)
target_link_libraries(unit_tests PRIVATE fuzz_targets)

add_executable(fuzz_seeds seeds.c)
target_link_libraries(fuzz_seeds PRIVATE fuzz_targets)

if(RESTAGE_FUZZ)
  foreach(target scenario expression trace rpc shuffle replies text_file event_log)
    add_executable(fuzz_${target} driver.c)
    target_compile_definitions(fuzz_${target} PRIVATE FUZZ_TARGET=fuzz_${target})
    target_compile_options(fuzz_${target} PRIVATE -fvisibility=default)
    target_link_libraries(fuzz_${target} PRIVATE fuzz_targets)
    target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
  endforeach()
else()
  # So that it is compiled and linted with the rest.
  add_library(fuzz_driver OBJECT driver.c)
  target_compile_definitions(fuzz_driver PRIVATE FUZZ_TARGET=fuzz_scenario)
  target_link_libraries(fuzz_driver PRIVATE fuzz_targets)
endif()
