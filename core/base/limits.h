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
// Compressed data may grow to the first figure freely, and beyond it by the second as a factor.
constexpr size_t kFreeExpansionBytes = size_t{256} << 20;
constexpr size_t kExpansionRatio = 1000;

constexpr bool expands_too_much(size_t compressed, size_t expanded) {
  return expanded > kFreeExpansionBytes && expanded / kExpansionRatio > compressed;
}

}  // namespace profconv::limits
