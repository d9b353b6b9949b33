restage_module(spark_log trace codec PkgConfig::liblz4 PkgConfig::liblzf PkgConfig::minizip PkgConfig::snappy
               PkgConfig::libxxhash)
