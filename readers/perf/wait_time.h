#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>

#include "core/model/sample.h"

namespace profconv::perf {

// Pairs each thread's switch off a CPU with its next switch onto one.
class WaitTime {
 public:
  // `row` is a sample taken as the thread left, with the stack that blocked.
  void sample_on_leaving(int32_t tid, const Sample& row) { leaving_[tid] = row; }

  // A switch record follows that sample, if there is one, and has the later time.
  void switched_out(int32_t tid, const Sample& row) {
    leaving_.try_emplace(tid, row).first->second.time = row.time;
  }

  // The row of the wait that ends now, in nanoseconds.
  std::optional<Sample> switched_in(int32_t tid, int64_t time) {
    const auto entry = leaving_.extract(tid);
    if (tid == 0 || entry.empty() || entry.mapped().time < 0 || time < entry.mapped().time)
      return std::nullopt;
    Sample row = entry.mapped();
    row.count = 1;
    row.value = time - row.time;
    row.time = time;
    return row;
  }

 private:
  absl::flat_hash_map<int32_t, Sample> leaving_;
};

}  // namespace profconv::perf
