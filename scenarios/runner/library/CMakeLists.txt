# librestage: the runner behind one public header. It starts the command for its executors, so the build
# folder mirrors the installed layout and one relative path finds it in both.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_BINDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
           OUTPUT_VARIABLE bin_from_lib)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR})
file(CREATE_LINK ${PROJECT_BINARY_DIR}/restage ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR}/restage SYMBOLIC)

add_library(librestage SHARED restage.c callbacks.c)
target_link_libraries(librestage PRIVATE backends ${CMAKE_DL_LIBS})
target_link_options(librestage PRIVATE LINKER:--exclude-libs,ALL)
target_compile_definitions(librestage PRIVATE COMMAND_FROM_LIBRARY="${bin_from_lib}/restage")
target_include_directories(librestage INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_LIST_DIR}>
                                                $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(librestage PROPERTIES OUTPUT_NAME restage EXPORT_NAME restage
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR})
add_dependencies(librestage restage)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/restage)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
           OUTPUT_VARIABLE prefix_from_pkgconfig)
configure_file(restage.pc.in restage.pc @ONLY)
write_basic_package_version_file(restageConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS librestage EXPORT restage)
install(EXPORT restage NAMESPACE restage:: FILE restageConfig.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/restageConfigVersion.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/restage.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES restage.h TYPE INCLUDE)
