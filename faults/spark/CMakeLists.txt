restage_module(spark oracle PkgConfig::libzstd PkgConfig::liblz4 PkgConfig::liblzf PkgConfig::zlib
               PkgConfig::minizip PkgConfig::libxxhash)

# Snappy is C++. Loading its runtime would add a millisecond to each of a run's processes, so the few pieces
# that it needs are linked in.
target_include_directories(spark PRIVATE ${snappy_INCLUDE_DIRS})
target_link_directories(spark PUBLIC ${snappy_LIBRARY_DIRS})
target_link_libraries(spark PRIVATE -l:libsnappy.a -l:libstdc++.a)
