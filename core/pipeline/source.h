#pragma once

#include <span>

#include "core/base/diagnostics.h"
#include "core/io/input.h"
#include "core/model/profile.h"
#include "core/model/sample.h"
#include "core/pipeline/needs.h"
#include "core/pipeline/stack_queue.h"

namespace profconv {

class Intake;

// What a reader works with: one input, and the way into the pipeline.
class Source {
 public:
  Source(Input& input, Intake& intake, bool is_baseline, bool labels_source);

  Input& input() const { return input_; }
  Profile& profile() const;
  Diagnostics& diagnostics() const;
  const Needs& needs() const;
  // About this input alone.
  Info& info() { return info_; }

  // Whether addresses outside any module must stay apart. A chain without frame pointers holds random words,
  // and those would be most of all locations.
  bool keeps_stray_addresses() const;

  // Declares an event of this input. A second one of the same name gets a suffix: they never add up.
  EventId add_event(Event event);
  void add(const Sample& row) {
    if (batch_.is_graph || batch_.rows.size() >= Batch::kUsualRows) [[unlikely]] {
      start_batch(false);
    }
    batch_.rows.push_back(row);
  }
  // The rows of one sample, with its whole stack, outermost first. Faster: stacks are interned on another
  // thread, so a reader that uses this must neither add nor look at stacks itself.
  void add(std::span<const Sample> rows, std::span<const LocationId> stack) {
    queue_.add(rows, stack);
    if (queue_.is_full()) advance_queue();
  }
  // See Batch::is_graph.
  void add_graph_row(const Sample& row) {
    if (!batch_.is_graph || batch_.rows.size() >= Batch::kUsualRows) start_batch(true);
    batch_.rows.push_back(row);
  }

  // For Intake, once the reader has returned.
  void finish();
  uint64_t rows_added() const { return rows_added_; }

 private:
  void start_batch(bool is_graph);
  void advance_queue();
  LabelSetId with_source_label(LabelSetId labels);

  Input& input_;
  Intake& intake_;
  bool is_baseline_;
  bool labels_source_;
  Info info_;
  Batch batch_;
  uint64_t rows_added_ = 0;
  IdMap<EventId, int64_t> scales_;  // 0 for events that this input has not declared.
  IdMap<LabelSetId, LabelSetId> source_labels_;
  StackQueue queue_;
};

}  // namespace profconv
