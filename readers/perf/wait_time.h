#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <span>
#include <vector>

#include "core/model/sample.h"

namespace profconv::perf {

// Pairs each thread's switch off a CPU with its next switch onto one.
class WaitTime {
 public:
  struct Wait {
    Sample row;
    std::vector<LocationId> stack = {};
  };

  // A sample taken as the thread left, with the stack that blocked.
  void sample_on_leaving(int32_t tid, const Sample& row, std::span<const LocationId> stack) {
    waiting_[tid] = {row, {stack.begin(), stack.end()}};
  }

  // A switch record follows that sample, if there is one, and has the later time.
  void switched_out(int32_t tid, const Sample& row) {
    waiting_.try_emplace(tid, Wait{row}).first->second.row.time = row.time;
  }

  // The wait that ends now, with nanoseconds as its value.
  std::optional<Wait> switched_in(int32_t tid, int64_t time) {
    const auto entry = waiting_.extract(tid);
    if (tid == 0 || entry.empty()) return std::nullopt;
    Sample& row = entry.mapped().row;
    if (row.time < 0 || time < row.time) return std::nullopt;
    row.count = 1;
    row.value = time - row.time;
    row.time = time;
    return std::move(entry.mapped());
  }

 private:
  absl::flat_hash_map<int32_t, Wait> waiting_;
};

}  // namespace profconv::perf
