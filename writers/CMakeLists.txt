profconv_layer(writers)
target_link_libraries(profconv_writers PUBLIC profconv_core PkgConfig::ncursesw)
