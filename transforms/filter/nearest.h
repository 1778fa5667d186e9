#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace profconv {

// "the nearest are a, b, c": those of `existing` that `wanted` is most likely a slip for.
std::string nearest_names(std::string_view wanted, std::vector<std::string_view> existing);

}  // namespace profconv
