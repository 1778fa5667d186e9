#pragma once

#include <algorithm>
#include <cstring>
#include <span>

namespace profconv {

// How many items two arrays have in common at their start. Faster than std::mismatch, which takes one at a
// time.
template <class Item>
size_t shared_start(std::span<const Item> a, std::span<const Item> b) {
  constexpr size_t kStep = 16 / sizeof(Item);
  const size_t most = std::min(a.size(), b.size());
  size_t size = 0;
  while (size + kStep <= most && std::memcmp(&a[size], &b[size], kStep * sizeof(Item)) == 0) size += kStep;
  while (size < most && a[size] == b[size]) ++size;
  return size;
}

}  // namespace profconv
