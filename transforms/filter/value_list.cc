#include "transforms/filter/value_list.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <cctype>

#include "core/base/error.h"
#include "core/base/name_syntax.h"
#include "core/base/text.h"
#include "core/base/words.h"
#include "transforms/list_file.h"

namespace profconv {
namespace {

constexpr std::string_view kFilePrefix = "file://";

// A comma within brackets belongs to a C++ name, and so does one after a backslash.
std::vector<std::string_view> items_of(std::string_view list) {
  const std::vector<Brackets> pairs = bracket_pairs(list);
  std::vector<std::string_view> items;
  size_t start = 0;
  for (size_t at = 0; at < list.size(); ++at) {
    if (list[at] == ',') {
      items.push_back(trimmed(list.substr(start, at - start)));
      start = at + 1;
    } else if (list[at] == '\\') {
      ++at;
    } else if (const auto pair = std::ranges::lower_bound(pairs, at, {}, &Brackets::open);
               pair != pairs.end() && pair->open == at) {
      at = pair->close;
    }
  }
  items.push_back(trimmed(list.substr(start)));
  return items;
}

std::string unescaped(std::string_view text) {
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\' && at + 1 < text.size()) ++at;
    plain += text[at];
  }
  return plain;
}

// For fnmatch(). The star of a Go method, as in "io.(*Reader).Read", is no wildcard.
std::string glob_of(std::string_view text, bool has_classes) {
  std::string glob;
  for (size_t at = 0; at < text.size(); ++at) {
    const bool is_receiver = text[at] == '*' && text.substr(0, at).ends_with(".(") && at + 1 < text.size() &&
                             std::isalpha(static_cast<unsigned char>(text[at + 1])) != 0;
    if (is_receiver || (text[at] == '[' && !has_classes)) glob += '\\';
    if (text[at] == '\\' && at + 1 < text.size()) glob += text[at++];
    glob += text[at];
  }
  return glob;
}

bool holds_only_whole_numbers(Column::Kind kind) {
  using Kind = Column::Kind;
  return kind == Kind::kPid || kind == Kind::kTid || kind == Kind::kCpu || kind == Kind::kLine ||
         kind == Kind::kSamples;
}

}  // namespace

void ValueList::add(std::string_view list, const Column& column) {
  bool has_item = false;
  for (const std::string_view item : items_of(list)) {
    if (item.starts_with(kFilePrefix)) {
      for (const std::string& line : read_list_file(unescaped(item.substr(kFilePrefix.size()))))
        add_item(line, column);
    } else if (!item.empty()) {
      add_item(item, column);
    }
    has_item |= !item.empty();
  }
  // An unset shell variable must not pass for "no filter".
  if (!has_item) {
    throw Error::usage(fmt::format("the list of values for {} is empty", column.name));
  }
}

void ValueList::add_item(std::string_view text, const Column& column) {
  const size_t item = items_.size();
  if (!literals_.emplace(text, item).second) return;
  items_.emplace_back(text);
  literals_.emplace(unescaped(text), item);

  const bool has_wildcard = text.find_first_of("*?") != std::string_view::npos;
  if (has_wildcard) globs_.push_back({glob_of(text, false), item});
  // Brackets may be a class of characters too, but not those of "[kernel.kallsyms]".
  const bool has_class = text.find('[') != std::string_view::npos && !(text[0] == '[' && text.back() == ']');
  if (has_class) globs_.push_back({glob_of(text, true), item});

  const size_t dash = text.find('-', 1);
  const auto first = parse_integer<int64_t>(text.substr(0, dash));
  const auto last = dash == std::string_view::npos ? first : parse_integer<int64_t>(text.substr(dash + 1));
  if (first && last && *first < *last) {
    ranges_.push_back({*first, *last, item});
  } else if (first && first == last) {
    literals_.emplace(std::to_string(*first), item);
  } else if (holds_only_whole_numbers(column.kind) && !has_wildcard && !has_class) {
    throw Error::usage(fmt::format("{} takes numbers and ranges such as 0-3, not '{}'", column.name, text));
  }
}

void ValueList::match(const Cell& cell, const std::function<void(size_t)>& found) const {
  if (cell.text.empty()) return;
  if (const auto literal = literals_.find(cell.text); literal != literals_.end()) found(literal->second);
  for (const Glob& glob : globs_) {
    if (fnmatch(glob.pattern.c_str(), cell.text.c_str(), 0) == 0) found(glob.item);
  }
  if (!cell.number) return;
  for (const Range& range : ranges_) {
    if (range.first <= *cell.number && *cell.number <= range.last) found(range.item);
  }
}

}  // namespace profconv
