restage_module(runner sequence oracle defects external sim explore spark PkgConfig::yaml-0.1)

add_executable(restage cli/main.c)
target_link_libraries(restage PRIVATE runner)
set_target_properties(restage PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(library/library.cmake)

# The Java side is compiled on first use, against the user's own Spark; the build needs neither it nor a JDK.
set(java_folder ${PROJECT_SOURCE_DIR}/faults/spark/java)
file(GLOB java_sources CONFIGURE_DEPENDS ${java_folder}/*.java)
add_custom_command(OUTPUT java_sources.c
                   COMMAND ${CMAKE_COMMAND} -DFOLDER=${java_folder} -DOUTPUT=java_sources.c
                           -P ${CMAKE_CURRENT_SOURCE_DIR}/spark/embed_java.cmake
                   DEPENDS ${java_sources} spark/embed_java.cmake VERBATIM)
target_sources(runner PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/java_sources.c)

# The web page's three files become C initialisers for show/page.c.
foreach(asset page.html page.css page.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS show/assets/${asset})
  file(READ show/assets/${asset} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  file(CONFIGURE OUTPUT assets/${asset}.inc CONTENT "${bytes}0\n")
endforeach()
target_include_directories(runner PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
