#include "core/analysis/sample_sums.h"

#include <absl/container/flat_hash_map.h>

#include <tuple>
#include <utility>

namespace profconv {
namespace {

using Key = std::tuple<StackId, EventId, ThreadId, LabelSetId, int32_t>;
constexpr uint32_t kAbsent = UINT32_MAX;

Key key_of(const Sample& row) { return {row.stack, row.event, row.thread, row.labels, row.cpu}; }

}  // namespace

// Most stacks have one row, which an array finds without hashing.
struct SampleSums::Index {
  IdMap<StackId, uint32_t> first_row{kAbsent};
  absl::flat_hash_map<Key, uint32_t> further_rows;
};

SampleSums::SampleSums(Fields kept) : kept_(kept), index_(std::make_unique<Index>()) {}
SampleSums::SampleSums(SampleSums&&) noexcept = default;
SampleSums::~SampleSums() = default;

void SampleSums::add(const Sample& row) {
  Sample kept = row;
  kept.time = kNoTime;
  if (!kept_.threads) kept.thread = ThreadId::kNone;
  if (!kept_.labels) kept.labels = LabelSetId::kNone;
  if (!kept_.cpus) kept.cpu = kNoCpu;

  uint32_t* place = &index_->first_row[row.stack];
  if (*place != kAbsent && key_of(rows_[*place]) != key_of(kept)) {
    place = &index_->further_rows.try_emplace(key_of(kept), kAbsent).first->second;
  }
  if (*place == kAbsent) {
    *place = rows_.size();
    rows_.push_back(kept);
  } else {
    rows_[*place].count += row.count;
    rows_[*place].value += row.value;
  }
}

void SampleSums::add(const Batch& batch) {
  is_graph_ = batch.is_graph;
  for (const Sample& row : batch.rows) add(row);
}

std::vector<Sample> SampleSums::take_rows() {
  index_ = std::make_unique<Index>();
  return std::exchange(rows_, {});
}

}  // namespace profconv
