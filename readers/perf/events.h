#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <vector>

#include "core/pipeline/source.h"
#include "readers/perf/metadata.h"
#include "readers/perf/sample_record.h"
#include "readers/perf/wait_time.h"

namespace profconv::perf {

// Turns samples into rows: one per event that they count, and those of wait time.
class Events {
 public:
  Events(Source& source, const Metadata& metadata) : source_(source), metadata_(metadata) {}

  // Declares the attributes that are new since the last call.
  void declare();
  bool is_off_cpu(const Attribute& attribute) const { return known_[attribute.index].is_off_cpu; }

  // Appends the rows of `sample`, which are like `row` but for event, value and labels.
  void make_rows(const Attribute& attribute, const SampleRecord& sample, Sample row,
                 std::vector<Sample>& rows);
  // Adds those rows, now that their stack is known.
  void add(std::span<const Sample> rows, std::span<const LocationId> stack);

  // `row` has the thread, time and CPU of a context switch.
  void add_switch(int32_t tid, bool is_out, const Sample& row);
  // Reports what the samples could not tell.
  void finish();

 private:
  struct Known {
    std::optional<EventId> event;
    const Tracepoint* tracepoint = nullptr;
    bool is_off_cpu = false;
  };
  enum class Role : uint8_t { kPlain, kLeavesCpu, kOffCpu };

  EventId event_of(const Attribute& attribute);
  void end_wait(int32_t tid, int64_t time);

  Source& source_;
  const Metadata& metadata_;
  std::vector<Known> known_;
  IdMap<EventId, Role> roles_;
  absl::flat_hash_map<std::pair<uint64_t, int32_t>, uint64_t> last_counts_;
  std::optional<EventId> wait_event_;
  bool has_switch_records_ = false;
  bool has_off_cpu_samples_ = false;
  WaitTime waits_;
  int64_t first_time_ = INT64_MAX;
  int64_t last_time_ = 0;
};

}  // namespace profconv::perf
