# restage_link_in(PACKAGE ARCHIVE...) makes PkgConfig::PACKAGE stand for static archives.
#
# A run starts five processes or more, and each shared library adds to the start of every one: the C++ runtime
# behind snappy a whole millisecond. So the small codecs are linked in.
function(restage_link_in package)
  list(TRANSFORM ARGN REPLACE ".+" "-l:lib\\0.a" OUTPUT_VARIABLE archives)
  set_target_properties(PkgConfig::${package} PROPERTIES INTERFACE_LINK_LIBRARIES "${archives}"
                        INTERFACE_LINK_DIRECTORIES "${${package}_LIBRARY_DIRS}")
endfunction()

restage_link_in(snappy snappy stdc++)
restage_link_in(minizip minizip z)
restage_link_in(zlib z)
restage_link_in(libzstd zstd)
restage_link_in(liblz4 lz4)
restage_link_in(libxxhash xxhash)
restage_link_in(msgpack msgpackc)
restage_link_in(yajl yajl_s)
