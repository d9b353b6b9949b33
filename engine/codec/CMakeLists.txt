restage_module(codec PkgConfig::glib-2.0 PkgConfig::zlib PkgConfig::libzstd PkgConfig::liblz4 PkgConfig::liblzma
               BZip2::BZip2)
