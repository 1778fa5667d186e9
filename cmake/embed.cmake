# Gives TARGET the constant `std::string_view NAMESPACE::NAME`, which holds the text of the files that follow.
function(profconv_embed target namespace name)
  set(text "")
  foreach(file ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} part)
    string(APPEND text "${part}")
  endforeach()
  file(CONFIGURE OUTPUT embedded/${name}.cc @ONLY CONTENT [[
#include <string_view>
namespace @namespace@ {
extern const std::string_view @name@ = R"embedded(@text@)embedded";
}
]])
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.cc)
endfunction()
