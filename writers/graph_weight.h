#pragma once

#include "core/analysis/weight.h"
#include "core/base/error.h"

namespace profconv {

// The rows of a call graph count calls where those of stacks count samples.
inline void check_weight_of_graph(const WeightOptions& options) {
  if (options.show_as == ShowAs::kSamples) {
    throw Error::usage("a call graph has no samples to count; leave out --show-as samples");
  }
}

}  // namespace profconv
