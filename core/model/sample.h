#pragma once

#include <cstdint>
#include <vector>

#include "core/model/ids.h"

namespace profconv {

constexpr int64_t kNoTime = INT64_MIN;
constexpr int32_t kNoCpu = -1;

// The cost of one event at one stack. A sample with several events is several rows in a run.
//
// The source has checked that the magnitudes of each event's values add up within 63 bits, and its counts
// too, so sums over rows need no further check.
struct Sample {
  StackId stack{};
  EventId event{};
  ThreadId thread{};
  LabelSetId labels{};
  int64_t count = 1;
  int64_t value = 0;
  int64_t time = kNoTime;  // Nanoseconds.
  int32_t cpu = kNoCpu;

  // Whether this row is a further event of the same sample as the row before it.
  bool continues(const Sample& previous) const {
    return event > previous.event && stack == previous.stack && thread == previous.thread &&
           labels == previous.labels && time == previous.time && cpu == previous.cpu;
  }
};

// Where batches begin and end carries no meaning, and must not show in any result.
struct Batch {
  static constexpr size_t kUsualRows = 4096;

  std::vector<Sample> rows;
  // A call graph instead of stacks. A row whose stack has one location is self cost. A row with two is an
  // edge, from the place of the call to its target, with the inclusive cost as value and the number of calls
  // as count. An edge has a row for every event, each with that same count.
  bool is_graph = false;
};

}  // namespace profconv
