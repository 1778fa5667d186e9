#pragma once

#include <cstddef>

// Limits on pprof and callgrind files, where a few bytes can stand for much. See also limits.h.
namespace profconv::limits {

constexpr size_t kInlineDepth = 1024;
constexpr size_t kShortTextBytes = 4096;
// Calls times events in a callgrind input, and positions times events in an output.
constexpr size_t kFreeCallCosts = size_t{1} << 23;
constexpr size_t kCallgrindCosts = size_t{1} << 28;
// A graph gives a bounded number of stacks, but each could run down the same long chain.
constexpr size_t kFreeUnfoldedFrames = size_t{32} << 20;
constexpr size_t kUnfoldedFramesPerRow = 64;

}  // namespace profconv::limits
