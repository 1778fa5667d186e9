#pragma once

#include <span>
#include <vector>

#include "core/base/jobs.h"
#include "core/model/profile.h"
#include "core/model/sample.h"

namespace profconv {

// Rows whose stacks are still lists of locations. A job interns one batch of them while the reader fills the
// next. The stack table is that job's alone meanwhile, so ids do not depend on timing.
class StackQueue {
 public:
  explicit StackQueue(Profile& profile) : profile_(profile) {}

  void add(std::span<const Sample> rows, std::span<const LocationId> stack) {
    if (rows.empty()) return;
    for (const Sample& row : rows) filling_.rows.push_back(row);
    filling_.locations.insert(filling_.locations.end(), stack.begin(), stack.end());
    filling_.ends.emplace_back(filling_.rows.size(), filling_.locations.size());
  }
  bool is_full() const {
    return filling_.rows.size() >= Batch::kUsualRows || filling_.locations.size() >= kUsualLocations;
  }

  // Waits for the job, and swaps its rows for the empty `rows`.
  void take_interned(std::vector<Sample>& rows);
  // Gives the rows added so far to a new job. Call take_interned() first.
  void start_interning();

 private:
  static constexpr size_t kUsualLocations = size_t{1} << 18;
  struct Rows {
    std::vector<Sample> rows;
    std::vector<LocationId> locations;
    std::vector<std::pair<uint32_t, uint32_t>> ends;  // Of each sample's rows and locations.
  };

  void intern();

  Profile& profile_;
  Rows filling_;
  alignas(64) Rows interning_;
  std::vector<StackId> stacks_;  // That end at each of those locations.
  Job job_;
};

}  // namespace profconv
