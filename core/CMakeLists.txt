profconv_layer(core)
target_link_libraries(profconv_core PUBLIC
  fmt::fmt absl::flat_hash_map absl::flat_hash_set absl::strings Boost::headers
  PkgConfig::libxxhash PkgConfig::libdw PkgConfig::libelf
  ${BFD_LIBRARY} ${SFRAME_LIBRARY} ${IBERTY_LIBRARY}
  PkgConfig::zlib PkgConfig::libzstd PkgConfig::liblzma PkgConfig::libdeflate PkgConfig::libisal BZip2::BZip2
  PkgConfig::re2 ${UNISTRING_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})
