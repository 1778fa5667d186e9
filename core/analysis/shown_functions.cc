#include "core/analysis/shown_functions.h"

namespace profconv {

std::string bracketed_dso(const Profile& profile, ModuleId module) {
  const std::string dso(profile.dso(module));
  return dso.starts_with('[') ? dso : "[" + dso + "]";
}

std::string shown_name(const Profile& profile, FunctionId function, bool keeps_addresses) {
  const Function entry = profile.function(function);
  if (keeps_addresses || entry.kind != FunctionKind::kUnbounded) return std::string(profile.text(entry.name));
  return bracketed_dso(profile, entry.module);
}

FunctionId ShownFunctions::operator()(FunctionId function) {
  const Function entry = profile_.function(function);
  if (keeps_addresses_ || entry.kind != FunctionKind::kUnbounded) return function;
  std::optional<FunctionId>& shown = by_module_[entry.module];
  if (!shown) {
    const StringId name = profile_.add_string(shown_name(profile_, function, false));
    shown = profile_.add_function({.name = name, .module = entry.module});
  }
  return *shown;
}

}  // namespace profconv
