#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace profconv {

// The words of "comm,pid" or "comm, pid". Empty ones are kept, for Column::parse() to refuse.
inline std::vector<std::string_view> column_list(std::string_view text) {
  std::vector<std::string_view> words;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(',', start), text.size());
    start = std::min(text.find_first_not_of(' ', start), end);
    words.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return words;
}

}  // namespace profconv
