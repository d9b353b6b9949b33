restage_module(report verdict spark_audit)

# The web page's three files become C initialisers for page/page.c.
foreach(asset page.html page.css page.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/assets/${asset})
  file(READ page/assets/${asset} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  file(CONFIGURE OUTPUT assets/${asset}.inc CONTENT "${bytes}0\n")
endforeach()
target_include_directories(report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
