# A simulated run is a great many calls of small functions in these modules. Inlining across them makes `explore` a
# sixth faster. Only the command is linked that way: the objects also hold plain code, which everything else takes.
include(CheckIPOSupported)
check_ipo_supported(RESULT can_inline_across_files LANGUAGES C)

if(can_inline_across_files AND CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_BUILD_TYPE STREQUAL RelWithDebInfo
   AND NOT RESTAGE_SANITIZE)
  # In one partition, since several need `make`. ci/lint hides these options from clang-tidy.
  set(inlining -flto -flto-partition=one --param=max-inline-insns-auto=80 --param=inline-unit-growth=100)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    list(APPEND inlining -mstringop-strategy=libcall) # `rep stos` is slow to clear something as small as an event
  endif()
  foreach(module base model trace scheduler inject sequence sim oracle explore)
    target_compile_options(${module} PRIVATE ${inlining} -ffat-lto-objects)
    target_link_options(${module} INTERFACE "$<IF:$<STREQUAL:$<TARGET_PROPERTY:NAME>,restage>,${inlining},-fno-lto>")
  endforeach()
endif()
