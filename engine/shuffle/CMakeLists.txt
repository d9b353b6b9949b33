restage_module(shuffle data trace PkgConfig::libuv Threads::Threads)
restage_vectorise(shuffle)
