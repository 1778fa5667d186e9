#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace profconv {

// Spreads a key over the top bits, which are the ones that ProbeTable uses.
constexpr uint64_t spread(uint64_t key) { return key * 0x9e3779b97f4a7c15; }

// An open-addressing hash table for the look-ups that every frame or sample makes. A slot holds its key, so a
// look-up is one cache miss where Abseil's tables have two, and it inlines without their heavy header.
//
// A Slot is empty when value-initialized, and has is_empty() and hash().
template <class Slot>
class ProbeTable {
 public:
  explicit ProbeTable(size_t expected = 100)
      : slots_(std::bit_ceil(2 * expected + 2)), mask_(slots_.size() - 1), shift_(std::countl_zero(mask_)) {}

  // The slot that `matches`, or the empty one to fill().
  template <class Matches>
  const Slot& find(uint64_t hash, const Matches& matches) const {
    for (size_t at = hash >> shift_;; at = (at + 1) & mask_) {
      const Slot& slot = slots_[at];
      if (slot.is_empty() || matches(slot)) return slot;
    }
  }
  template <class Matches>
  Slot& find(uint64_t hash, const Matches& matches) {
    return const_cast<Slot&>(std::as_const(*this).find(hash, matches));
  }
  // Where find() will look first.
  const Slot& first_slot(uint64_t hash) const { return slots_[hash >> shift_]; }

  // Slots may move.
  void fill(Slot& empty, const Slot& content) {
    empty = content;
    if (++size_ * 2 > mask_) grow();
  }

 private:
  [[gnu::noinline]] void grow() {
    const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(slots_.size() * 2));
    mask_ = slots_.size() - 1;
    --shift_;
    for (const Slot& slot : old) {
      if (!slot.is_empty()) find(slot.hash(), [](const Slot&) { return false; }) = slot;
    }
  }

  std::vector<Slot> slots_;
  size_t mask_;
  int shift_;
  size_t size_ = 0;
};

}  // namespace profconv
