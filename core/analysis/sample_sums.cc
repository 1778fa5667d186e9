#include "core/analysis/sample_sums.h"

#include <algorithm>
#include <utility>

namespace profconv {

// An open-addressing table of row numbers. Its own, so that a batch can fetch its slots and rows ahead: with
// hundreds of thousands of stacks, nearly every look-up would otherwise wait for memory twice.
struct SampleSums::Index {
  struct Slot {
    uint32_t hash = 0;
    uint32_t row = 0;  // Plus one.
  };

  Slot& first_slot(uint32_t hash) { return slots[hash & (slots.size() - 1)]; }
  Slot& slot_after(const Slot& slot) { return first_slot(&slot - slots.data() + 1); }

  void grow() {
    for (const Slot& old : std::exchange(slots, std::vector<Slot>(slots.size() * 4))) {
      if (old.row == 0) continue;
      Slot* slot = &first_slot(old.hash);
      while (slot->row != 0) slot = &slot_after(*slot);
      *slot = old;
    }
  }

  std::vector<Slot> slots{256};
};

namespace {

// Masks that clear the fields which are not kept.
struct Masks {
  explicit Masks(SampleSums::Fields kept)
      : thread(kept.threads ? UINT32_MAX : 0),
        labels(kept.labels ? UINT32_MAX : 0),
        no_cpu(kept.cpus ? 0 : kNoCpu) {}

  ThreadId thread_of(const Sample& row) const { return ThreadId{raw(row.thread) & thread}; }
  LabelSetId labels_of(const Sample& row) const { return LabelSetId{raw(row.labels) & labels}; }
  int32_t cpu_of(const Sample& row) const { return row.cpu | no_cpu; }

  uint32_t hash(const Sample& row) const {
    const uint64_t place = (uint64_t{raw(row.stack)} << 32 | raw(thread_of(row))) * 0x9e3779b97f4a7c15;
    const uint64_t kind =
        (uint64_t{raw(row.event)} << 48) + (uint64_t{raw(labels_of(row))} << 16) + cpu_of(row);
    return ((place ^ place >> 32 ^ kind) * 0xd6e8feb86659fd93) >> 32;
  }
  bool matches(const Sample& sum, const Sample& row) const {
    return sum.stack == row.stack && sum.event == row.event && sum.thread == thread_of(row) &&
           sum.labels == labels_of(row) && sum.cpu == cpu_of(row);
  }

  uint32_t thread;
  uint32_t labels;
  int32_t no_cpu;
};

}  // namespace

SampleSums::SampleSums(Fields kept) : kept_(kept), index_(std::make_unique<Index>()) {}
SampleSums::SampleSums(SampleSums&&) noexcept = default;
SampleSums::~SampleSums() = default;

void SampleSums::add(const Sample& row) {
  const Masks masks(kept_);
  const uint32_t hash = masks.hash(row);
  Index::Slot* slot = &index_->first_slot(hash);
  for (; slot->row != 0; slot = &index_->slot_after(*slot)) {
    Sample& sum = rows_[slot->row - 1];
    if (slot->hash != hash || !masks.matches(sum, row)) continue;
    sum.count += row.count;
    sum.value += row.value;
    return;
  }
  if (rows_.size() == rows_.capacity()) rows_.reserve(rows_.size() * 4);
  rows_.push_back({row.stack, row.event, masks.thread_of(row), masks.labels_of(row), row.count, row.value,
                   kNoTime, masks.cpu_of(row)});
  *slot = {hash, static_cast<uint32_t>(rows_.size())};
  if (rows_.size() * 2 > index_->slots.size()) index_->grow();
}

void SampleSums::add(const Batch& batch) {
  constexpr size_t kAhead = 8;
  is_graph_ = batch.is_graph;
  const Masks masks(kept_);
  const std::vector<Sample>& rows = batch.rows;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (i + 2 * kAhead < rows.size()) {
      __builtin_prefetch(&index_->first_slot(masks.hash(rows[i + 2 * kAhead])));
      const uint32_t likely_row = index_->first_slot(masks.hash(rows[i + kAhead])).row;
      __builtin_prefetch(rows_.data() + std::max(likely_row, 1U) - 1);
    }
    add(rows[i]);
  }
}

std::vector<Sample> SampleSums::take_rows() {
  index_ = std::make_unique<Index>();
  return std::exchange(rows_, {});
}

}  // namespace profconv
