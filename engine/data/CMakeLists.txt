restage_module(data base PkgConfig::libxxhash PkgConfig::libpcre2-8 m)
# At -O2, GCC leaves loops of unknown length unvectorised.
target_compile_options(data PRIVATE $<$<CONFIG:RelWithDebInfo>:-O3>)
