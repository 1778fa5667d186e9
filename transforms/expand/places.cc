#include "transforms/expand/places.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "core/base/counting_sort.h"
#include "core/model/order.h"

namespace profconv::expand {
namespace {

// Valgrind tells the contexts of a function apart as "f'2" (recursion) and "f'caller'next"
// (--separate-callers). As separate nodes they make the paths true; a stack has no need of the suffix.
class ContextNames {
 public:
  ContextNames(const Profile& profile, std::span<const FunctionId> functions) {
    for (const FunctionId function : functions) first_parts_.insert(first_part(profile.name(function)));
  }

  std::string_view plain(std::string_view name) const {
    for (size_t at = name.find('\'', 1); at != std::string_view::npos; at = name.find('\'', at + 1)) {
      // Quotes, character constants and Rust's lifetimes begin a word.
      if (std::string_view(" <(&:,'").find(name[at - 1]) != std::string_view::npos) continue;
      std::string_view rest = name.substr(at + 1);
      const std::string_view level = first_part(rest);
      if (!level.empty() && level.find_first_not_of("0123456789") == std::string_view::npos) {
        if (level == rest) return name.substr(0, at);
        rest.remove_prefix(level.size() + 1);
      }
      if (first_parts_.contains(first_part(rest))) return name.substr(0, at);
    }
    return name;
  }

 private:
  static std::string_view first_part(std::string_view name) { return name.substr(0, name.find('\'', 1)); }

  std::set<std::string_view> first_parts_;
};

// What tells the places of one function apart.
struct Key {
  uint32_t callee;
  uint32_t line;
  StringId file;
  uint64_t offset;
  StackId stack;
};

// Stacks that tie here differ in nothing that is kept.
void sort_by_content(const Profile& profile, std::vector<Key>& keys) {
  std::ranges::sort(keys, [&](const Key& a, const Key& b) {
    if (a.callee != b.callee || a.line != b.line)
      return std::tie(a.callee, a.line) < std::tie(b.callee, b.line);
    return a.file != b.file ? profile.text(a.file) < profile.text(b.file) : a.offset < b.offset;
  });
}

}  // namespace

Places::Places(Profile& profile, std::span<const Sample> rows, const Needs& needs) {
  const auto frame_of = [&](StackId stack) { return profile.frames(profile.leaf(stack)).front(); };
  const auto site_of = [&](StackId stack) {
    return profile.has_caller(stack) ? profile.parent(stack) : stack;
  };
  std::vector<StackId> stacks;
  std::vector<FunctionId> functions;
  IdMap<StackId, bool> is_seen;
  IdMap<FunctionId, uint32_t> numbers;
  for (const Sample& row : rows) {
    if (std::exchange(is_seen[row.stack], true)) continue;
    stacks.push_back(row.stack);
    for (const StackId end : {row.stack, site_of(row.stack)}) {
      if (std::exchange(numbers[frame_of(end).function], 1) == 0) functions.push_back(frame_of(end).function);
    }
  }
  std::ranges::sort(functions,
                    [&](FunctionId a, FunctionId b) { return std::is_lt(compare(profile, a, b)); });

  const ContextNames names(profile, functions);
  std::vector<FunctionId> plain_functions;
  for (const FunctionId id : functions) {
    numbers[id] = function_count_++;
    Function function = profile.function(id);
    function.name = profile.add_string(names.plain(profile.name(id)));
    plain_functions.push_back(profile.add_function(function));
  }

  const auto function_of = [&](uint32_t at) { return numbers[frame_of(site_of(stacks[at])).function]; };
  const std::vector<uint32_t> order = counting_order(stacks.size(), function_count_, function_of);
  places_.reserve(stacks.size());
  std::vector<Key> keys;
  for (auto next = order.begin(); next != order.end(); keys.clear()) {
    const uint32_t number = function_of(*next);
    const Function function = profile.function(functions[number]);
    const auto kept_frame = [&](StackId stack) {
      Frame frame = needs.lines || needs.addresses ? frame_of(site_of(stack)) : Frame{.file = function.file};
      frame.function = plain_functions[number];
      return frame;
    };
    for (; next != order.end() && function_of(*next) == number; ++next) {
      const StackId stack = stacks[*next];
      const bool is_self = !profile.has_caller(stack);
      const Frame frame = kept_frame(stack);
      keys.push_back({is_self ? Place::kSelf : numbers[frame_of(stack).function], frame.line, frame.file,
                      needs.addresses && is_self ? profile.location(profile.leaf(stack)).offset : kNoOffset,
                      stack});
    }
    sort_by_content(profile, keys);
    for (const Key& key : keys) {
      const Frame frame = kept_frame(key.stack);
      const LocationId line = profile.add_location(function.module, kNoOffset, {&frame, 1});
      ranks_[key.stack] = places_.size();
      places_.push_back(
          {number, key.callee, line,
           key.offset == kNoOffset ? line : profile.add_location(function.module, key.offset, {&frame, 1})});
    }
  }
}

}  // namespace profconv::expand
