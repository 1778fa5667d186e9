#pragma once

#include <functional>
#include <span>
#include <vector>

#include "transforms/expand/places.h"

namespace profconv::expand {

struct Cost : Places::Place {
  int64_t value;
};

// The self costs of those functions that have a positive one. For `costs`, see Unfolder::unfold().
int64_t flowing_cost(std::span<const Cost> costs);

// Makes stacks from call graphs, keeping every self cost exact.
class Unfolder {
 public:
  using Add = std::function<void(StackId stack, int64_t value)>;

  Unfolder(Profile& profile, uint32_t function_count, size_t row_count);

  // `costs` are of one event, thread and set of labels, in order of their places' ranks. Shares of a
  // function's cost are multiples of `quantum`, apart from remainders.
  void unfold(std::span<const Cost> costs, int64_t quantum, const Add& add);

 private:
  // The ways in which a function is reached, and the cost that comes each way.
  struct Contexts {
    std::vector<StackId> stacks;
    std::vector<uint32_t> depths;
    std::vector<int64_t> amounts;
  };

  void add_context(Contexts& contexts, StackId stack, uint32_t depth, int64_t amount);
  void add_self(const Contexts& contexts, std::span<const Cost> costs, int64_t quantum, const Add& add);

  Profile& profile_;
  size_t frame_limit_;
  size_t frame_count_ = 0;
  std::vector<uint32_t> local_numbers_;
};

}  // namespace profconv::expand
