#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/diagnostics.h"
#include "core/model/profile.h"

namespace re2 {
class RE2;
}

namespace profconv {

// A regular expression that is searched for in frames. It runs once per distinct text.
class FramePattern {
 public:
  // pprof looks at the function's name, the source file and the binary; for prune_from, at the name only.
  enum class Scope { kNames, kNamesAndPaths };

  FramePattern(std::string option, const std::string& pattern, Scope scope);
  ~FramePattern();

  bool matches(Profile& profile, LocationId location, size_t depth);
  bool matches_any_frame(Profile& profile, LocationId location);
  void warn_if_unmatched(const Profile& profile, Diagnostics& diagnostics) const;

 private:
  bool matches_text(const Profile& profile, StringId text);
  bool matches_name(Profile& profile, FunctionId function);

  std::string option_;
  std::unique_ptr<re2::RE2> expression_;
  Scope scope_;
  IdMap<StringId, std::optional<bool>> by_text_;
  IdMap<FunctionId, std::optional<bool>> by_function_;
  IdMap<LocationId, std::optional<bool>> by_location_;
  std::vector<StringId> names_seen_;
  bool has_matched_ = false;
};

}  // namespace profconv
