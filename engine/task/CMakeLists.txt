restage_module(task plan shuffle codec PkgConfig::liblz4 PkgConfig::snappy)
restage_vectorise(task)
