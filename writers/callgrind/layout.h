#pragma once

#include <string>
#include <vector>

#include "writers/callgrind/costs.h"

namespace profconv::callgrind {

// The order of a file's body, and what its functions are called. Both follow from content alone.
struct Layout {
  struct Block {
    FunctionId function{};
    std::string name;  // Unique wherever a viewer would mix functions up.
    StringId file{};
    uint32_t first_site = 0;  // A range of `sites`.
    uint32_t end_site = 0;
  };

  Layout(const Profile& profile, const Costs& costs, FunctionId root);

  std::vector<Block> blocks;
  IdMap<FunctionId, uint32_t> block_of;
  std::vector<uint32_t> sites;
  std::vector<uint32_t> calls;  // In the order of their sites.
};

// A name as one line that every reader takes whole.
std::string written_name(std::string_view name);

}  // namespace profconv::callgrind
