#include "transforms/expand/places.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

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

}  // namespace

Places::Places(Profile& profile, std::span<const Sample> rows, const Needs& needs) {
  const auto frame_of = [&](StackId stack) { return profile.frames(profile.leaf(stack)).front(); };
  const auto site_of = [&](StackId stack) {
    return profile.parent(stack) == StackId::kEmpty ? stack : profile.parent(stack);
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

  using Key = std::tuple<uint32_t, uint32_t, uint32_t, std::string_view, uint64_t, StackId>;
  std::vector<Key> keys;
  for (const StackId stack : stacks) {
    const StackId site = site_of(stack);
    Frame frame = frame_of(site);
    Place& place = places_[stack];
    place.function = numbers[frame.function];
    if (site != stack) place.callee = numbers[frame_of(stack).function];
    const Function function = profile.function(frame.function);
    if (!needs.lines && !needs.addresses) frame = {.file = function.file};
    frame.function = plain_functions[place.function];
    const uint64_t offset =
        needs.addresses && site == stack ? profile.location(profile.leaf(site)).offset : kNoOffset;
    place.line = profile.add_location(function.module, kNoOffset, {&frame, 1});
    place.address =
        offset == kNoOffset ? place.line : profile.add_location(function.module, offset, {&frame, 1});
    keys.emplace_back(place.function, place.callee, frame.line, profile.text(frame.file), offset, stack);
  }
  // Stacks that tie here differ in nothing that is kept.
  std::ranges::sort(keys);
  for (uint32_t rank = 0; rank < keys.size(); ++rank) places_[std::get<StackId>(keys[rank])].rank = rank;
}

}  // namespace profconv::expand
