restage_module(task plan shuffle PkgConfig::zlib)
