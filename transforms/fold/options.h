#pragma once

#include <cstdint>
#include <vector>

#include "core/analysis/columns.h"

namespace profconv {

enum class Granularity { kAddress, kLine, kFunction, kFile, kDso };

struct FoldOptions {
  std::vector<Column> by;
  Granularity granularity = Granularity::kFunction;
  bool collapses_recursion = false;
  bool reverses = false;
  bool shortens_templates = false;
  bool keeps_addresses = false;
  int64_t max_depth = INT64_MAX;
  double min_percent = 0;

  // Whether frames are counted or moved, which an inlined one must take part in.
  bool reshapes_stacks() const { return collapses_recursion || reverses || max_depth != INT64_MAX; }
};

}  // namespace profconv
