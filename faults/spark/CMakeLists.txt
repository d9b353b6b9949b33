restage_module(spark oracle PkgConfig::libzstd PkgConfig::liblz4 PkgConfig::liblzf PkgConfig::zlib
               PkgConfig::minizip PkgConfig::snappy PkgConfig::libxxhash)
