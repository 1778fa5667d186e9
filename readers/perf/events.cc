#include "readers/perf/events.h"

#include <fmt/core.h>

#include <algorithm>

namespace profconv::perf {

void Events::declare() {
  const auto& attributes = metadata_.attributes.all();
  if (known_.size() == attributes.size()) return;
  bool sees_all_switches = false;
  while (known_.size() < attributes.size()) {
    const Attribute& attribute = attributes[known_.size()];
    const std::string name = metadata_.event_name(attribute);
    const bool is_off_cpu =
        attribute.is_software(PERF_COUNT_SW_BPF_OUTPUT) && name.starts_with("offcpu-time");
    known_.push_back({.tracepoint = metadata_.tracepoint(attribute), .is_off_cpu = is_off_cpu});
    // The dummy event only carries mappings and the like.
    if (!attribute.is_software(PERF_COUNT_SW_DUMMY)) event_of(attribute);
    has_switch_records_ |= attribute.records_switches;
    has_off_cpu_samples_ |= is_off_cpu;
    sees_all_switches |= metadata_.is_system_wide && name == "sched:sched_switch";
  }
  if (!wait_event_ && (has_switch_records_ || has_off_cpu_samples_ || sees_all_switches)) {
    wait_event_ = source_.add_event({.name = "wait-time", .unit = "nanoseconds"});
  }
}

EventId Events::event_of(const Attribute& attribute) {
  Known& known = known_[attribute.index];
  if (known.event) return *known.event;
  const bool is_time = known.is_off_cpu || attribute.is_software(PERF_COUNT_SW_CPU_CLOCK) ||
                       attribute.is_software(PERF_COUNT_SW_TASK_CLOCK);
  const std::string name = metadata_.event_name(attribute);
  known.event =
      source_.add_event({.name = name, .unit = is_time ? "nanoseconds" : "count", .is_sampled = true});
  if (name == "sched:sched_switch" || attribute.is_software(PERF_COUNT_SW_CONTEXT_SWITCHES)) {
    roles_[*known.event] = Role::kLeavesCpu;
  }
  if (known.is_off_cpu) roles_[*known.event] = Role::kOffCpu;
  return *known.event;
}

void Events::make_rows(const Attribute& attribute, const SampleRecord& sample, Sample row,
                       std::vector<Sample>& rows) {
  if (row.time != kNoTime) {
    first_time_ = std::min(first_time_, row.time);
    last_time_ = std::max(last_time_, row.time);
  }
  if (const Tracepoint* tracepoint = known_[attribute.index].tracepoint) {
    if (source_.needs().labels) row.labels = tracepoint->labels(source_.profile(), sample.raw);
    if (wait_event_ && !has_switch_records_ && tracepoint->name == "sched:sched_switch") {
      if (const auto next = tracepoint->number("next_pid", sample.raw))
        end_wait(static_cast<int32_t>(*next), row.time);
    }
  }
  if (sample.counter_count() == 0) {
    row.event = event_of(attribute);
    row.value = static_cast<int64_t>(sample.period);
    rows.push_back(row);
  }
  // A group's leader takes the samples, and each member is charged what it counted since the last one.
  for (size_t i = 0; i < sample.counter_count(); ++i) {
    const auto [count, id] = sample.counter(i);
    const Attribute* member = id ? metadata_.attributes.find(*id) : nullptr;
    if (member == nullptr && i > 0) {
      source_.diagnostics().warn(source_.input().name() + ": skipped a counter of an undeclared event");
      continue;
    }
    uint64_t& last = last_counts_[{id.value_or(attribute.index), attribute.inherits ? sample.tid : 0}];
    row.event = event_of(member != nullptr ? *member : attribute);
    row.value = static_cast<int64_t>(count >= last ? count - last : count);
    last = count;
    if (row.value != 0) rows.push_back(row);
  }
}

void Events::add(std::span<const Sample> rows, std::span<const LocationId> stack) {
  source_.add(rows, stack);
  if (!wait_event_) return;
  for (const Sample& row : rows) {
    if (roles_[row.event] == Role::kPlain) continue;
    Sample wait = row;
    wait.event = *wait_event_;
    if (roles_[row.event] == Role::kOffCpu) {
      source_.add({&wait, 1}, stack);
    } else {
      waits_.sample_on_leaving(source_.profile().thread(row.thread).tid, wait, stack);
    }
  }
}

void Events::add_switch(int32_t tid, bool is_out, const Sample& row) {
  if (!wait_event_) return;
  if (!is_out) return end_wait(tid, row.time);
  Sample wait = row;
  wait.event = *wait_event_;
  waits_.switched_out(tid, wait);
}

void Events::end_wait(int32_t tid, int64_t time) {
  const std::optional<WaitTime::Wait> wait = waits_.switched_in(tid, time);
  // Off-CPU samples tell of the same waits.
  if (wait && !has_off_cpu_samples_) source_.add({&wait->row, 1}, wait->stack);
}

void Events::finish() {
  declare();
  if (last_time_ > first_time_) source_.info().duration_ns = last_time_ - first_time_;
}

}  // namespace profconv::perf
