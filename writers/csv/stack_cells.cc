#include "writers/csv/stack_cells.h"

#include <algorithm>

#include "core/analysis/shown_functions.h"

namespace profconv {

std::string_view StackCells::of(StackId stack) {
  path_.clear();
  for (; profile_.parent(stack) != StackId::kEmpty; stack = profile_.parent(stack)) {
    path_.push_back(profile_.leaf(stack));
  }
  const LocationId root = profile_.leaf(stack);
  if (path_.empty()) return cell_ = csv_.encode(text_of(root));
  // A field with a semicolon is quoted, so each piece is cut from between quotes.
  std::string& first = as_root_[root];
  if (first.empty()) first = csv_.encode(text_of(root) + ';');
  cell_.assign(first, 0, first.size() - 2);
  for (auto location = path_.rbegin(); location != path_.rend(); ++location) {
    std::string& next = as_callee_[*location];
    if (next.empty()) next = csv_.encode(';' + text_of(*location));
    cell_.append(next, 1, next.size() - 2);
  }
  return cell_ += '"';
}

std::string StackCells::text_of(LocationId location) const {
  std::string text;
  for (const Frame& frame : profile_.frames(location)) {
    std::string name = shown_name(profile_, frame.function, keeps_addresses_);
    std::ranges::replace(name, ';', ':');
    text.append(name).push_back(';');
  }
  if (!text.empty()) text.pop_back();
  return text;
}

}  // namespace profconv
