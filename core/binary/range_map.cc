#include "core/binary/range_map.h"

#include <algorithm>
#include <numeric>
#include <queue>

namespace profconv {

RangeMap::RangeMap(std::vector<Range> ranges) {
  const auto clash = [](const Range& a, const Range& b) {
    return a.end > b.start || a.start > a.end || b.start > b.end;
  };
  if (std::ranges::adjacent_find(ranges, clash) == ranges.end()) {
    parts_ = std::move(ranges);
    return;
  }
  std::vector<size_t> order(ranges.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t i) { return ranges[i].start; });
  parts_.reserve(ranges.size());
  std::priority_queue<size_t> open;
  uint64_t at = 0;
  const auto sweep_to = [&](uint64_t stop) {
    while (!open.empty() && at < stop) {
      const Range& top = ranges[open.top()];
      if (top.end > at) {
        parts_.push_back({at, std::min(top.end, stop), top.value});
        at = parts_.back().end;
      }
      if (top.end <= at) open.pop();
    }
    at = stop;
  };
  for (const size_t i : order) {
    sweep_to(ranges[i].start);
    open.push(i);
  }
  sweep_to(UINT64_MAX);
}

const RangeMap::Range* RangeMap::find(uint64_t address) const {
  const auto part = std::ranges::upper_bound(parts_, address, {}, &Range::end);
  return part != parts_.end() && part->start <= address ? &*part : nullptr;
}

}  // namespace profconv
