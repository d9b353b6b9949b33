# What `cmake --install` and the Debian package hold.
include(GNUInstallDirs)
set(data ${CMAKE_INSTALL_DATADIR}/restage)

install(TARGETS restage)
install(FILES scenarios/scenario.schema.json DESTINATION ${data})
install(FILES scenarios/example.yaml DESTINATION ${data}/examples)
foreach(folder logs operators recovery known-bugs spark-bugs library)
  install(DIRECTORY scenarios/${folder} DESTINATION ${data}/examples OPTIONAL)
endforeach()
install(FILES README.md CHANGELOG.md TYPE DOC OPTIONAL)
install(DIRECTORY docs TYPE DOC PATTERN *.in EXCLUDE)
install(FILES ci/packaging/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME restage)

install(CODE "
  set(restage \"$<TARGET_FILE:restage>\")
  set(version \"${PROJECT_VERSION}\")
  set(template \"${PROJECT_SOURCE_DIR}/docs/restage.1.in\")
  set(page \"${PROJECT_BINARY_DIR}/restage.1\")
  include(\"${CMAKE_CURRENT_LIST_DIR}/man_page.cmake\")")
install(FILES ${PROJECT_BINARY_DIR}/restage.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "restage maintainers" CACHE STRING "The Debian package's Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION
    "Runs a staged job on real processes, injects faults at logical moments, and judges whether\nthe scheduler recomputed exactly what was lost.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "valgrind, bash-completion")
set(CPACK_STRIP_FILES OFF) # --memcheck reports need the symbols
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
include(CPack)
