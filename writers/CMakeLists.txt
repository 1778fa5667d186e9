profconv_layer(writers)
target_link_libraries(profconv_writers PUBLIC profconv_core PkgConfig::ncursesw)

# Defines the constant NAME of flamegraph/picture.h as the text of these files from flamegraph/web/.
function(embed name)
  set(text "")
  foreach(file ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS flamegraph/web/${file})
    file(READ flamegraph/web/${file} part)
    string(APPEND text "${part}")
  endforeach()
  file(CONFIGURE OUTPUT embedded/${name}.cc @ONLY CONTENT [[
#include <string_view>
namespace profconv::flamegraph {
extern const std::string_view @name@ = R"embedded(@text@)embedded";
}
]])
  target_sources(profconv_writers PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.cc)
endfunction()

embed(kSvgScript common.js svg.js)
embed(kSvgStyle svg.css)
embed(kPageScript common.js profile.js costs.js boxes.js figures.js graph.js table.js columns.js page.js)
embed(kPageStyle page.css)
embed(kPageTemplate page.html)
