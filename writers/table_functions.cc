#include "writers/table_functions.h"

#include "writers/report/groups.h"

namespace profconv {

TreeKeys table_functions(Profile& profile, bool keeps_addresses) {
  const auto groups = std::make_shared<report::Groups>(profile, report::parse_grouping("dso,symbol"));
  return {[&profile, keeps_addresses, groups, keys = groups->tree_keys()](LocationId location, size_t depth) {
    const FunctionId function = profile.frames(location)[depth].function;
    if (keeps_addresses && profile.function(function).kind == FunctionKind::kUnbounded) return raw(function);
    return raw(groups->function(keys.frame(location, depth)));
  }};
}

}  // namespace profconv
