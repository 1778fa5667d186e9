#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/columns.h"

namespace profconv {

// The values that a column is compared with: names, globs, numbers and ranges of numbers.
class ValueList {
 public:
  // Adds a list as it was typed: items between commas, where file://PATH stands for that file's lines.
  void add(std::string_view list, const Column& column);

  bool empty() const { return items_.empty(); }
  const std::vector<std::string>& items() const { return items_; }
  // Calls `found` with the index of each item that `cell` matches.
  void match(const Cell& cell, const std::function<void(size_t)>& found) const;

 private:
  struct Glob {
    std::string pattern;
    size_t item;
  };
  struct Range {
    int64_t first;
    int64_t last;
    size_t item;
  };

  void add_item(std::string_view text, const Column& column);

  std::vector<std::string> items_;
  std::map<std::string, size_t, std::less<>> literals_;
  std::vector<Glob> globs_;
  std::vector<Range> ranges_;
};

}  // namespace profconv
