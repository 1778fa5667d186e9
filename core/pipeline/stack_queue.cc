#include "core/pipeline/stack_queue.h"

#include <algorithm>
#include <array>

namespace profconv {

void StackQueue::take_interned(std::vector<Sample>& rows) {
  job_.wait();
  rows.swap(interning_.rows);
  interning_.locations.clear();
  interning_.ends.clear();
}

void StackQueue::start_interning() {
  std::swap(filling_, interning_);
  if (!interning_.rows.empty()) job_ = Job([this] { intern(); });
}

void StackQueue::intern() {
  // A thread's next stack mostly starts as its last one did, and that part needs no look-ups.
  struct Place {
    uint32_t begin = 0;
    uint32_t end = 0;
  };
  std::array<Place, 64> last_stacks{};
  stacks_.resize(std::max(stacks_.size(), interning_.locations.size()));
  const LocationId* const locations = interning_.locations.data();
  StackId* const stacks = stacks_.data();
  uint32_t at = 0;
  Sample* row = interning_.rows.data();
  for (const auto& [end_of_rows, end] : interning_.ends) {
    const Place last = std::exchange(last_stacks[raw(row->thread) % last_stacks.size()], {at, end});
    StackId stack = StackId::kEmpty;
    for (uint32_t shared = last.begin; at < end && shared < last.end && locations[at] == locations[shared];) {
      stack = stacks[at++] = stacks[shared++];
    }
    for (; at < end; ++at) stack = stacks[at] = profile_.add_stack(stack, locations[at]);
    for (; row != interning_.rows.data() + end_of_rows; ++row) row->stack = stack;
  }
}

}  // namespace profconv
