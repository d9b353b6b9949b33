restage_module(runner sequence oracle defects scheduler_program sim explore spark_audit spark_launch PkgConfig::yaml-0.1)

add_executable(restage cli/main.c)
target_link_libraries(restage PRIVATE runner)
set_target_properties(restage PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(library/library.cmake)

# The web page's three files become C initialisers for report/page/page.c.
foreach(asset page.html page.css page.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page/assets/${asset})
  file(READ report/page/assets/${asset} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  file(CONFIGURE OUTPUT assets/${asset}.inc CONTENT "${bytes}0\n")
endforeach()
target_include_directories(runner PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
