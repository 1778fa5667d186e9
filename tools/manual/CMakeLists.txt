add_executable(profconv-manual main.cc options.cc man_page.cc completions.cc)
target_link_libraries(profconv-manual PRIVATE profconv_all)
target_compile_definitions(profconv-manual PRIVATE PROFCONV_VERSION="${PROJECT_VERSION}")
set_target_properties(profconv-manual PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
profconv_embed(profconv-manual profconv::manual kBashLogic complete.sh)
profconv_embed(profconv-manual profconv::manual kZshLogic complete.zsh)

add_custom_command(OUTPUT profconv.1 profconv.bash _profconv
  COMMAND profconv-manual ${CMAKE_CURRENT_BINARY_DIR} ${installed_links} DEPENDS profconv-manual VERBATIM)
add_custom_target(manual ALL DEPENDS profconv.1)
