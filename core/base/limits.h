#pragma once

#include <cstddef>

// Limits on input, far above real use. docs/reliability.md lists them.
namespace profconv::limits {

constexpr size_t kStackDepth = 100'000;
constexpr size_t kLineBytes = size_t{64} << 20;
constexpr size_t kNameBytes = size_t{1} << 20;
constexpr size_t kEvents = 4096;
constexpr size_t kJsonNesting = 4096;
constexpr size_t kStreamFrameBytes = size_t{1} << 30;
// A stream can name any folder to search, such as /.
constexpr size_t kSearchedFiles = 1'000'000;
// Compressed data may grow to the first figure freely, and beyond it by the second as a factor.
constexpr size_t kFreeExpansionBytes = size_t{256} << 20;
constexpr size_t kExpansionRatio = 1000;

// In pprof and callgrind files, a few bytes can stand for much.
constexpr size_t kInlineDepth = 1024;
constexpr size_t kShortTextBytes = 4096;
// Calls times events in a callgrind input, and positions times events in an output.
constexpr size_t kFreeCallCosts = size_t{1} << 23;
constexpr size_t kCallgrindCosts = size_t{1} << 28;
// A graph gives a bounded number of stacks, but each could run down the same long chain.
constexpr size_t kFreeUnfoldedFrames = size_t{32} << 20;
constexpr size_t kUnfoldedFramesPerRow = 64;

constexpr bool expands_too_much(size_t compressed, size_t expanded) {
  return expanded > kFreeExpansionBytes && expanded / kExpansionRatio > compressed;
}

}  // namespace profconv::limits
