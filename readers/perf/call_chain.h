#pragma once

#include <optional>
#include <vector>

#include "readers/perf/sample_record.h"

namespace profconv::perf {

// The code addresses of one sample, innermost first. Return addresses are moved back into their calls.
struct CallChain {
  std::vector<uint64_t> guest;  // Or hypervisor.
  std::vector<uint64_t> kernel;
  std::vector<uint64_t> user;
  // Set where the user part comes later, in a record with this cookie.
  std::optional<uint64_t> cookie;
  bool is_truncated = false;

  // Only the sampled address. False if the sample has none.
  bool read_leaf(const SampleRecord& sample, int cpu_mode);
  // From the sampled address, the kernel's chain and the CPU's last branch records.
  void read(const SampleRecord& sample, int cpu_mode, const Attribute& attribute);
  // A chain alone, which starts in `cpu_mode` unless it says otherwise.
  void read(const Words& words, int cpu_mode);

 private:
  std::vector<uint64_t>& part(int cpu_mode);
};

}  // namespace profconv::perf
