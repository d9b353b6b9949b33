restage_module(base PkgConfig::glib-2.0 PkgConfig::yajl PkgConfig::msgpack)
