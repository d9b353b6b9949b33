restage_module(spark_log trace PkgConfig::libzstd PkgConfig::liblz4 PkgConfig::liblzf PkgConfig::zlib
               PkgConfig::minizip PkgConfig::snappy PkgConfig::libxxhash PkgConfig::liblzma BZip2::BZip2)
