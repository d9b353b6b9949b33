# A project of its own, built against an installed restage.
cmake_minimum_required(VERSION 3.16)
project(recovery_test LANGUAGES C)

find_package(restage 0.1 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(criterion REQUIRED IMPORTED_TARGET criterion)

add_executable(recovery_test recovery_test.c)
target_link_libraries(recovery_test PRIVATE restage::restage PkgConfig::criterion)
target_compile_definitions(recovery_test PRIVATE EXAMPLE="${PROJECT_SOURCE_DIR}/../example.yaml")
