#pragma once

#include <optional>

#include "core/model/probe_table.h"

namespace profconv {

// Finds the entries of an array by content. It keeps only their numbers, and so stays small.
class RowIndex {
 public:
  RowIndex() = default;
  explicit RowIndex(size_t expected) : slots_(expected) {}

  template <class Matches>
  std::optional<uint32_t> find(uint64_t hash, const Matches& matches) const {
    const Slot& slot = slots_.find(
        hash, [&](const Slot& known) { return known.tag == hash >> 32 && matches(known.row - 1); });
    return slot.is_empty() ? std::nullopt : std::optional(slot.row - 1);
  }

  // The number of the entry that `matches`; else `next`, under which the caller now adds it.
  template <class Matches>
  uint32_t find_or_add(uint64_t hash, uint32_t next, const Matches& matches) {
    const uint32_t tag = hash >> 32;
    Slot& slot =
        slots_.find(hash, [&](const Slot& known) { return known.tag == tag && matches(known.row - 1); });
    if (!slot.is_empty()) return slot.row - 1;
    slots_.fill(slot, {tag, next + 1});
    return next;
  }

  void prefetch(uint64_t hash) const { __builtin_prefetch(&slots_.first_slot(hash)); }

 private:
  struct Slot {
    uint32_t tag = 0;  // The top of the hash.
    uint32_t row = 0;  // Plus one.

    bool is_empty() const { return row == 0; }
    uint64_t hash() const { return uint64_t{tag} << 32; }
  };
  ProbeTable<Slot> slots_;
};

// Mixes numbers and ids into a hash for RowIndex.
template <class... Values>
constexpr uint64_t hash_of(uint64_t hash, Values... values) {
  ((hash = spread((hash ^ hash >> 32) + static_cast<uint64_t>(values))), ...);
  return hash;
}

}  // namespace profconv
