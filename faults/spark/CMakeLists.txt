restage_module(spark oracle inject plan PkgConfig::libzstd PkgConfig::liblz4 PkgConfig::snappy PkgConfig::liblzf
               PkgConfig::zlib PkgConfig::minizip PkgConfig::libxxhash)
