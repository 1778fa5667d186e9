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
  StackBuilder(Source& source, Mappings& mappings)
      : profile_(source.profile()),
        mappings_(mappings),
        stray_mask_(source.keeps_stray_addresses() ? UINT64_MAX : 0) {}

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

  struct Place {
    ModuleId module;
    FunctionId function;
    uint64_t offset;
  };

  Place place(const Mapping* mapping, uint64_t address) const;
  LocationId location(const Place& place);

  Profile& profile_;
  Mappings& mappings_;
  uint64_t stray_mask_;
  std::vector<Place> places_;
  std::array<LastStack, 256> last_stacks_;
  std::optional<LocationId> truncated_;
};

}  // namespace profconv::perf
