#pragma once

#include <map>
#include <vector>

#include "readers/perf/events.h"
#include "readers/perf/stack_builder.h"
#include "readers/perf/user_stacks.h"

namespace profconv::perf {

// Plays back the kernel's records in time order, and adds the samples among them.
class Playback {
 public:
  Playback(Source& source, const Metadata& metadata, Encoding encoding);

  void play(std::span<const Record> records);
  // Adds the samples that are still waiting, and reports what was lost or skipped.
  void finish();

 private:
  // A sample whose user frames come in a later record.
  struct Deferred {
    Task task;
    CallChain chain;
    std::vector<Sample> rows;
  };

  void play(const Record& record);
  void read_sample(const Record& record);
  void read_switch(const Record& record);
  void read_deferred_chain(const Record& record);
  // Adds a thread's waiting samples; those with the cookie get the user frames in `chain_`.
  void release_deferred(int32_t tid, std::optional<uint64_t> cookie = {});

  Source& source_;
  const Metadata& metadata_;
  Encoding encoding_;
  bool needs_callers_;
  Tasks tasks_;
  Mappings mappings_;
  StackBuilder stacks_;
  UserStacks user_stacks_;
  Events events_;
  CallChain chain_;
  std::vector<Sample> rows_;
  std::map<int32_t, std::vector<Deferred>> deferred_;
  uint64_t lost_in_buffers_ = 0;
  uint64_t lost_by_counters_ = 0;
};

}  // namespace profconv::perf
