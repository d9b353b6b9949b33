restage_module(process base PkgConfig::libuv)
