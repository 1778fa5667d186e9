#include "core/analysis/shown_functions.h"

namespace profconv {

std::string shown_name(const Profile& profile, FunctionId function, bool keeps_addresses) {
  const Function entry = profile.function(function);
  if (keeps_addresses || entry.kind != FunctionKind::kUnbounded) return std::string(profile.text(entry.name));
  const std::string dso(profile.dso(entry.module));
  return dso.starts_with('[') ? dso : "[" + dso + "]";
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
