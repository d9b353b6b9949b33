restage_module(report verdict spark_audit)

# embed_assets(NAME FILE...) joins files of page/assets into one C initialiser, for page/page.c.
function(embed_assets name)
  foreach(asset IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/assets/${asset})
    file(READ page/assets/${asset} digits HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
    string(APPEND initialiser "${bytes}")
  endforeach()
  file(CONFIGURE OUTPUT assets/${name}.inc CONTENT "${initialiser}0\n")
endfunction()

embed_assets(html page.html)
embed_assets(css page.css)
embed_assets(js dom.js run.js lists.js details.js stages.js timeline.js zoom.js summary.js
             costs.js application.js folder.js main.js)
target_include_directories(report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
