# restage_module(NAME [dependencies...]) makes the current folder a static library.
#
# The source root is on nobody's include path. Each module exports a tree that holds only its own folder, so
# including a header of a module that is not a dependency fails to compile.
function(restage_module name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.h)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  # A subfolder with a CMakeLists.txt is a module of its own.
  file(GLOB inner_modules */CMakeLists.txt)
  foreach(inner IN LISTS inner_modules)
    cmake_path(GET inner PARENT_PATH inner_folder)
    file(GLOB_RECURSE inner_sources ${inner_folder}/*)
    list(REMOVE_ITEM sources ${inner_sources})
  endforeach()
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  set(exported ${PROJECT_BINARY_DIR}/include/${name})
  cmake_path(GET folder PARENT_PATH layer)
  file(MAKE_DIRECTORY ${exported}/${layer})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${exported}/${folder} SYMBOLIC)

  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
  target_include_directories(${name} PUBLIC ${exported})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# For a module that loops over columns. At -O2, GCC leaves loops of unknown length unvectorised.
function(restage_vectorise name)
  target_compile_options(${name} PRIVATE $<$<CONFIG:RelWithDebInfo>:-O3>)
endfunction()
