# The targets are a library of their own, so that the ordinary tests can replay the reproducers.
profconv_layer(fuzz)
target_link_libraries(profconv_fuzz PUBLIC profconv_tools)
target_compile_definitions(profconv_fuzz PUBLIC PROFCONV_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_executable(fuzzer EXCLUDE_FROM_ALL main.cc)
target_link_libraries(fuzzer PRIVATE profconv_fuzz profconv_all)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
