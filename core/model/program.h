#pragma once

#include <string_view>

#include "core/base/text.h"

namespace profconv {

// Whether a module's path is neither a shared library's nor a name such as "[vdso]".
inline bool may_be_program(std::string_view path) {
  const std::string_view name = base_name(path);
  return !path.starts_with('[') && !path.starts_with("//") && !name.ends_with(".so") &&
         name.find(".so.") == std::string_view::npos;
}

}  // namespace profconv
