foreach(folder load verdict report run spark backends findings cli library)
  add_subdirectory(${folder})
endforeach()
