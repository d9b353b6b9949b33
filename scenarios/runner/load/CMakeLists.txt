restage_module(load sequence oracle PkgConfig::yaml-0.1)
