#pragma once

#include <memory>
#include <vector>

#include "core/binary/unwind/rule_table.h"
#include "core/binary/unwind/unwinder.h"
#include "core/pipeline/source.h"
#include "readers/perf/call_chain.h"
#include "readers/perf/tasks.h"

namespace profconv::perf {

// Unwinds the registers and stack copies of `perf record --call-graph dwarf`.
class UserStacks final : private unwind::Code {
 public:
  explicit UserStacks(Source& source) : source_(source) {}

  // Fills in the user part of `chain`.
  void unwind(const SampleRecord& sample, const Attribute& attribute, const Process& process,
              CallChain& chain);
  // Says how many stacks are not whole, and why.
  void report() const;

 private:
  Place at(uint64_t address) override;

  Source& source_;
  const unwind::Architecture* architecture_ = nullptr;
  const Process* process_ = nullptr;
  // By module; null where its file was not found.
  std::vector<std::optional<std::unique_ptr<unwind::RuleTable>>> tables_;
  uint32_t copy_bytes_ = 0;
  int64_t samples_ = 0;
  int64_t too_deep_ = 0;
  int64_t cut_by_kernel_ = 0;
  int64_t lost_ = 0;
  int64_t unsupported_ = 0;
};

}  // namespace profconv::perf
