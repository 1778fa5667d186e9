#pragma once

#include <memory>
#include <span>

#include "core/pipeline/source.h"

namespace re2 {
class RE2;
}

namespace profconv::pprof {

// Says which functions a profile's drop_frames and keep_frames remove, with all that they call.
class Pruner {
 public:
  explicit Pruner(Source& source);
  ~Pruner();

  // How many of a location's frames, from the outermost, come before the first dropped one.
  size_t kept_frames(std::span<const Frame> frames);

 private:
  const Profile& profile_;
  std::unique_ptr<re2::RE2> drop_;
  std::unique_ptr<re2::RE2> keep_;
  IdMap<StringId, std::optional<bool>> is_dropped_;
};

}  // namespace profconv::pprof
