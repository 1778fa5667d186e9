#pragma once

#include <array>
#include <span>
#include <vector>

#include "readers/perf/call_chain.h"
#include "readers/perf/mappings.h"

namespace profconv::perf {

// Turns the addresses of call chains into locations.
class StackBuilder {
 public:
  StackBuilder(Profile& profile, Mappings& mappings) : profile_(profile), mappings_(mappings) {}

  // Outermost first. Valid until the next call.
  std::span<const LocationId> locate(const CallChain& chain, const Task& task);

 private:
  // A thread's next stack mostly starts as its last one did, and that part needs no look-ups.
  struct LastStack {
    const Process* process = nullptr;
    uint64_t changes = 0;
    size_t user_depth = 0;
    // Outermost first, after a place for the mark of truncation. Both have spare room at the end.
    std::vector<uint64_t> addresses;
    std::vector<LocationId> locations;
  };

  LocationId location(const Mapping* mapping, uint64_t address);

  Profile& profile_;
  Mappings& mappings_;
  std::array<LastStack, 256> last_stacks_;
  std::optional<LocationId> truncated_;
};

}  // namespace profconv::perf
