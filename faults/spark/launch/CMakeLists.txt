restage_module(spark_launch inject process)

# The Java side is compiled on first use, against the user's own Spark; the build needs neither it nor a JDK.
set(java_folder ${PROJECT_SOURCE_DIR}/faults/spark/java)
file(GLOB java_sources CONFIGURE_DEPENDS ${java_folder}/*.java)
add_custom_command(OUTPUT java_sources.c
                   COMMAND ${CMAKE_COMMAND} -DFOLDER=${java_folder} -DOUTPUT=java_sources.c
                           -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_java.cmake
                   DEPENDS ${java_sources} embed_java.cmake VERBATIM)
target_sources(spark_launch PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/java_sources.c)
