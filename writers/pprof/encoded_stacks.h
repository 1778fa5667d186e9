#pragma once

#include <string>
#include <vector>

#include "writers/pprof/tables.h"

namespace profconv::pprof {

// Stacks as packed location numbers, innermost first. A parent's bytes are the end of its child's, so only
// the new part of a stack is walked and the rest is copied.
class EncodedStacks {
 public:
  EncodedStacks(const Profile& profile, Tables& tables)
      : profile_(profile), tables_(tables), places_(profile.stack_count()) {
    // Pages that are never touched cost nothing, while each move does.
    all_.reserve(std::min<size_t>(profile.stack_count() * size_t{16}, kMostBytes));
  }

  // Valid until the next call.
  std::string_view encode(StackId stack) {
    if (all_.size() > kMostBytes) {
      all_.clear();
      places_.assign(places_.size(), {});
    }
    const StackId leaf = stack;
    const size_t start = all_.size();
    for (; stack != StackId::kEmpty && places_[raw(stack)].end == 0; stack = profile_.parent(stack)) {
      places_[raw(stack)].start = start + fresh_.size();
      fresh_.varint(tables_.location(profile_.leaf(stack)));
    }
    if (stack == leaf) return bytes_of(leaf);
    fresh_.append(bytes_of(stack));
    all_.append(fresh_.take());
    for (StackId added = leaf; added != stack; added = profile_.parent(added))
      places_[raw(added)].end = all_.size();
    return bytes_of(leaf);
  }

 private:
  static constexpr size_t kMostBytes = size_t{64} << 20;
  struct Place {
    uint32_t start = 0;
    uint32_t end = 0;
  };

  std::string_view bytes_of(StackId stack) const {
    const Place place = places_[raw(stack)];
    return {all_.data() + place.start, place.end - place.start};
  }

  const Profile& profile_;
  Tables& tables_;
  std::vector<Place> places_;
  ByteWriter fresh_;
  std::string all_;
};

}  // namespace profconv::pprof
