#include "core/pipeline/source.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/model/units.h"
#include "core/pipeline/intake.h"

namespace profconv {

Source::Source(Input& input, Intake& intake, bool is_baseline, bool labels_source)
    : input_(input),
      intake_(intake),
      is_baseline_(is_baseline),
      labels_source_(labels_source),
      queue_(intake.profile()) {}

Profile& Source::profile() const { return intake_.profile(); }
Diagnostics& Source::diagnostics() const { return intake_.diagnostics(); }
const Needs& Source::needs() const { return intake_.needs(); }

bool Source::keeps_stray_addresses() const {
  return needs().addresses || needs().unknown_code || !profile().symbol_options().binaries.empty();
}

EventId Source::add_event(Event event) {
  if (intake_.options().compares && event.is_baseline) {
    throw Error(input_.name() + ": is a comparison already, and cannot be one side of another");
  }
  event.is_baseline |= is_baseline_;
  int64_t scale = 1;
  if (const auto nanoseconds = nanoseconds_per(event.unit); nanoseconds && intake_.joins_inputs()) {
    scale = *nanoseconds;
    event.unit = "nanoseconds";
  }
  const std::string name = event.name;
  for (int copy = 2;; ++copy) {
    const EventId id = profile().add_event(event);
    if (scales_[id] == 0) {
      scales_[id] = scale;
      return id;
    }
    event.name = fmt::format("{}#{}", name, copy);
  }
}

void Source::start_batch(bool is_graph) {
  for (Sample& row : batch_.rows) {
    if (__builtin_mul_overflow(row.value, scales_.get(row.event), &row.value)) {
      throw Error(input_.name() + ": a time does not fit 63 bits of nanoseconds");
    }
    if (labels_source_) row.labels = with_source_label(row.labels);
  }
  rows_added_ += batch_.rows.size();
  intake_.take(batch_, input_.name());
  batch_.rows.clear();
  batch_.is_graph = is_graph;
  const auto [done, total] = input_.progress();
  diagnostics().progress(input_.name(), done, total);
}

LabelSetId Source::with_source_label(LabelSetId labels) {
  LabelSetId& extended = source_labels_[labels];
  if (extended == LabelSetId::kNone) {
    const StringId key = profile().add_string("source");
    std::vector<Label> all(profile().labels(labels).begin(), profile().labels(labels).end());
    // A partial merge keeps the names of the files that it was made from.
    if (std::ranges::find(all, key, &Label::key) == all.end()) {
      all.push_back({.key = key, .text = profile().add_string(input_.name())});
    }
    extended = profile().add_labels(all);
  }
  return extended;
}

void Source::advance_queue() {
  queue_.take_interned(batch_.rows);
  start_batch(false);
  queue_.start_interning();
}

void Source::finish() {
  start_batch(false);
  advance_queue();
  advance_queue();
  if (is_baseline_) info_.default_event.reset();
  profile().info().merge(info_);
}

}  // namespace profconv
