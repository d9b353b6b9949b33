restage_module(data base PkgConfig::libxxhash PkgConfig::libpcre2-8 m)
restage_vectorise(data)
