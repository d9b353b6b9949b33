restage_module(cluster task PkgConfig::libuv Threads::Threads)
