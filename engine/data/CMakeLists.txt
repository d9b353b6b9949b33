restage_module(data base PkgConfig::libxxhash m)
