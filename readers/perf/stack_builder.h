#pragma once

#include <array>
#include <span>
#include <vector>

#include "readers/perf/call_chain.h"
#include "readers/perf/mappings.h"

namespace profconv::perf {

// Interns call chains as stacks.
class StackBuilder {
 public:
  StackBuilder(Profile& profile, Mappings& mappings) : profile_(profile), mappings_(mappings) {}

  StackId user_part(const CallChain& chain, const Task& task);
  // Puts the kernel's frames below `stack`.
  StackId add_system_part(StackId stack, const CallChain& chain);

 private:
  struct Level {
    uint64_t address;
    LocationId location;
    StackId stack;
  };
  // A thread's next stack mostly starts as its last one did, and that part needs no look-ups.
  struct LastStack {
    const Process* process = nullptr;
    uint64_t changes = 0;
    StackId root{};
    size_t depth = 0;
    std::vector<Level> levels;  // Outermost first. Those past `depth` are spare room.
  };

  // A small table in front of the profile's own, which the hot call sites seldom have to reach.
  struct RecentLocation {
    uint64_t offset = kNoOffset;
    ModuleId module{};
    LocationId location{};
  };
  static constexpr int kRecentBits = 15;

  LocationId location(const Mapping* mapping, uint64_t address);
  LocationId add_location(const Mapping* mapping, uint64_t address);

  Profile& profile_;
  Mappings& mappings_;
  std::array<LastStack, 256> last_stacks_;
  std::vector<RecentLocation> recent_locations_{size_t{1} << kRecentBits};
  std::optional<StackId> truncated_;
};

}  // namespace profconv::perf
