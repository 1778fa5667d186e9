#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace profconv {

// The numbers below `count`, stably in order of key_of(number), which is less than `key_count`.
template <class KeyOf>
std::vector<uint32_t> counting_order(uint32_t count, uint32_t key_count, const KeyOf& key_of) {
  std::vector<uint32_t> places(key_count + 1);
  for (uint32_t number = 0; number < count; ++number) ++places[key_of(number) + 1];
  std::partial_sum(places.begin(), places.end(), places.begin());
  std::vector<uint32_t> order(count);
  for (uint32_t number = 0; number < count; ++number) order[places[key_of(number)]++] = number;
  return order;
}

}  // namespace profconv
