#include "core/pipeline/stack_queue.h"

#include <algorithm>
#include <array>

namespace profconv {

void StackQueue::add(std::span<const Sample> rows, std::span<const LocationId> stack) {
  if (rows.empty()) return;
  const uint32_t lane = raw(rows.front().thread) % kLanes;
  std::vector<LocationId>& last = last_locations_[lane];
  const auto [rest, stale] = std::ranges::mismatch(stack, last);
  last.erase(stale, last.end());
  last.insert(last.end(), rest, stack.end());
  filling_.push_back(lane);
  filling_.push_back(rest - stack.begin());
  filling_.push_back(stack.end() - rest);
  for (auto location = rest; location != stack.end(); ++location) filling_.push_back(raw(*location));
  for (const Sample& row : rows) filling_rows_.emplace_back(row).stack = StackId{sample_count_};
  ++sample_count_;
}

void StackQueue::take_interned(std::vector<Sample>& rows) {
  job_.wait();
  rows.swap(interning_rows_);
  for (Sample& row : rows) row.stack = results_[raw(row.stack)];
}

void StackQueue::start_interning() {
  std::swap(filling_rows_, interning_rows_);
  std::swap(filling_, interning_);
  filling_.clear();
  results_.resize(std::exchange(sample_count_, 0));
  if (!results_.empty()) job_ = Job([this] { intern(); });
}

void StackQueue::intern() {
  const uint32_t* word = interning_.data();
  for (StackId& result : results_) {
    std::vector<StackId>& stacks = last_stacks_[word[0]];
    const uint32_t shared = word[1];
    const uint32_t depth = shared + word[2];
    word += 3;
    if (stacks.size() < depth) stacks.resize(depth);
    StackId stack = shared == 0 ? StackId::kEmpty : stacks[shared - 1];
    for (uint32_t at = shared; at < depth; ++at)
      stack = stacks[at] = profile_.add_stack(stack, LocationId{*word++});
    result = stack;
  }
}

}  // namespace profconv
