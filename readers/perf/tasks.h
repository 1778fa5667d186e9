#pragma once

#include <absl/container/node_hash_map.h>

#include <array>
#include <optional>
#include <vector>

#include "core/model/profile.h"
#include "readers/perf/address_space.h"
#include "readers/perf/record.h"

namespace profconv::perf {

struct Process {
  struct TimedMapping {
    uint64_t time;
    Mapping mapping;
  };

  AddressSpace space;
  // A sample inside execve() still has the registers of the program that is being replaced.
  std::optional<AddressSpace> space_before_exec;
  // Code from a jitdump, latest first, that is not yet part of `jit_space`.
  std::vector<TimedMapping> future_jit_code;
  AddressSpace jit_space;
  bool has_jit_code = false;
  uint64_t changes = 0;  // Tells whether an address still means what it did.

  const Mapping* find(uint64_t address) const {
    const Mapping* mapping = has_jit_code ? jit_space.find(address) : nullptr;
    if (mapping == nullptr) mapping = space.find(address);
    return mapping == nullptr && space_before_exec ? space_before_exec->find(address) : mapping;
  }
  // Brings the process up to the moment of a sample.
  void advance(uint64_t time, bool is_in_user_mode);
};

struct Task {
  int32_t pid = Thread::kUnknown;
  int32_t tid = Thread::kUnknown;
  ThreadId thread{};
  Process* process = nullptr;
};

// Follows threads and processes through fork, exec and renaming. Nothing goes on exit, since the kernel
// takes samples after it; an id that is used again starts afresh at its fork.
class Tasks {
 public:
  explicit Tasks(Profile& profile) : profile_(profile) {}

  const Task& task(int32_t pid, int32_t tid) {
    const Task*& recent = recent_[static_cast<uint32_t>(tid) % recent_.size()];
    if (recent == nullptr || recent->tid != tid || recent->pid != pid) recent = &find_task(pid, tid);
    return *recent;
  }
  Process& process(int32_t pid) { return processes_[pid]; }

  void read_comm(uint16_t misc, ByteReader body);
  void read_fork(uint16_t misc, ByteReader body);

 private:
  StringId default_comm(int32_t tid);
  const Task& find_task(int32_t pid, int32_t tid);
  void set(int32_t pid, int32_t tid, StringId comm);

  Profile& profile_;
  absl::node_hash_map<int32_t, Process> processes_;
  absl::node_hash_map<int32_t, Task> tasks_;
  std::array<const Task*, 256> recent_{};
};

}  // namespace profconv::perf
