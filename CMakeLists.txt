cmake_minimum_required(VERSION 3.25)
project(restage VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Fault-injection and recovery testbed for staged, Spark-style jobs")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
option(RESTAGE_TESTS "Build the tests (needs Criterion)" ON)
option(RESTAGE_WERROR "Treat warnings as errors, as ci/test does" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
# Assertions stay on in every build: a wrong verdict costs more than a branch.
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g -gdwarf-4")
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes)
# A case left out of a switch is a mistake under any compiler, unlike a warning that a new release adds.
add_compile_options(-Werror=switch $<$<BOOL:${RESTAGE_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE RESTAGE_VERSION="${PROJECT_VERSION}")
# Bound at the start, or every fork would look the same functions up again.
add_link_options(LINKER:--as-needed,-z,now)

include(ci/cmake/libraries.cmake)
include(ci/cmake/module.cmake)
include(ci/cmake/sanitize.cmake)

foreach(folder base codec model process trace data plan shuffle task scheduler cluster)
  add_subdirectory(engine/${folder})
endforeach()
foreach(folder inject oracle sequence sim explore
               spark/log spark/audit spark/preload spark/launch schedulers)
  add_subdirectory(faults/${folder})
endforeach()
add_subdirectory(scenarios/runner)
include(ci/cmake/inlining.cmake)
include(ci/packaging/install.cmake)

if(RESTAGE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
