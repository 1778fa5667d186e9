#pragma once

#include <optional>
#include <string>

#include "core/model/profile.h"

namespace profconv {

// The function that stack views and tables show for a frame. Code of unknown bounds would be a row per
// address, so it is gathered as "[libfoo.so]", or "[unknown]" outside any module.
class ShownFunctions {
 public:
  ShownFunctions(Profile& profile, bool keeps_addresses)
      : profile_(profile), keeps_addresses_(keeps_addresses) {}

  FunctionId operator()(FunctionId function);

 private:
  Profile& profile_;
  bool keeps_addresses_;
  IdMap<ModuleId, std::optional<FunctionId>> by_module_;
};

// "[libfoo.so]"
std::string bracketed_dso(const Profile& profile, ModuleId module);
// The name of the function that ShownFunctions gives.
std::string shown_name(const Profile& profile, FunctionId function, bool keeps_addresses);

}  // namespace profconv
