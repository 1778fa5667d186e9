#pragma once

#include <span>
#include <vector>

#include "transforms/expand/places.h"

namespace profconv::expand {

// The self costs of those functions that have a positive one. For `rows`, see Unfolder::unfold().
int64_t flowing_cost(const Places& places, std::span<const Sample> rows);

// Makes stacks from call graphs, keeping every self cost exact.
class Unfolder {
 public:
  Unfolder(Profile& profile, const Places& places, size_t row_count);

  // `rows` are of one event, thread and set of labels, in order of their places' ranks. Shares of a
  // function's cost are multiples of `quantum`, apart from remainders. Appends to `stacks`.
  void unfold(std::span<const Sample> rows, int64_t quantum, std::vector<Sample>& stacks);

 private:
  // The ways in which a function is reached, and the cost that comes each way.
  struct Contexts {
    std::vector<StackId> stacks;
    std::vector<uint32_t> depths;
    std::vector<int64_t> amounts;
  };

  void add_context(Contexts& contexts, StackId stack, uint32_t depth, int64_t amount);
  void add_self(const Contexts& contexts, std::span<const Sample> rows, int64_t quantum,
                std::vector<Sample>& stacks);
  LocationId heaviest_line(std::span<const Sample> rows) const;

  Profile& profile_;
  const Places& places_;
  size_t frame_limit_;
  size_t frame_count_ = 0;
  std::vector<uint32_t> local_numbers_;
};

}  // namespace profconv::expand
