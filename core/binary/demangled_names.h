#pragma once

#include "core/binary/demangle.h"
#include "core/model/profile.h"

namespace profconv {

// For formats whose names may still be mangled. Each name is decoded once.
class DemangledNames {
 public:
  explicit DemangledNames(Profile& profile) : profile_(profile) {}

  Function operator()(Function function) {
    const std::string_view name = profile_.text(function.name);
    if (!looks_mangled(name)) return function;
    StringId& demangled = names_[function.name];
    if (demangled == StringId::kEmpty) demangled = profile_.add_string(demangle(name));
    if (function.system_name == StringId::kEmpty) function.system_name = function.name;
    function.name = demangled;
    return function;
  }

 private:
  Profile& profile_;
  IdMap<StringId, StringId> names_;
};

}  // namespace profconv
