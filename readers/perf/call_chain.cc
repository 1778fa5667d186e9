#include "readers/perf/call_chain.h"

namespace profconv::perf {
namespace {

constexpr uint64_t kContextUserDeferred = -640;

int mode_of_context(uint64_t marker) {
  if (marker == PERF_CONTEXT_KERNEL) return PERF_RECORD_MISC_KERNEL;
  return marker == PERF_CONTEXT_USER ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_HYPERVISOR;
}

}  // namespace

std::vector<uint64_t>& CallChain::part(int cpu_mode) {
  if (cpu_mode == PERF_RECORD_MISC_KERNEL) return kernel;
  return cpu_mode < PERF_RECORD_MISC_HYPERVISOR ? user : guest;
}

bool CallChain::read_leaf(const SampleRecord& sample, int cpu_mode) {
  read({}, cpu_mode);
  if (sample.ip) part(cpu_mode).push_back(*sample.ip);
  return sample.ip.has_value();
}

void CallChain::read(const Words& words, int cpu_mode) {
  guest.clear();
  kernel.clear();
  user.clear();
  cookie.reset();
  is_truncated = false;
  std::vector<uint64_t>* into = &part(cpu_mode);
  for (size_t i = 0; i < words.size(); ++i) {
    const uint64_t word = words[i];
    if (word < PERF_CONTEXT_MAX) [[likely]] {
      // The first address of each part is where it was interrupted, not a return address.
      into->push_back(into->empty() || word == 0 ? word : word - 1);
    } else if (word == kContextUserDeferred) {
      if (i + 1 < words.size()) cookie = words[i + 1];
      return;
    } else if (word % 32 == 0) {
      into = &part(mode_of_context(word));
    }
  }
}

void CallChain::read(const SampleRecord& sample, int cpu_mode, const Attribute& attribute) {
  read(sample.callchain, cpu_mode);
  if (sample.ip) {
    // With precise events the chain is taken a little after the sampled address, even in another mode.
    std::vector<uint64_t>& sampled = part(cpu_mode);
    if (&sampled == &user) kernel.clear();
    if (&sampled != &guest) guest.clear();
    if (sampled.empty()) sampled.emplace_back();
    sampled.front() = *sample.ip;
  }
  if ((attribute.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) != 0 && sample.branches.size() > 0) {
    // Each entry is a call that has not returned: its source is the call instruction itself.
    user.resize(1, sample.branches[1]);
    for (size_t from = 0; from < sample.branches.size(); from += 3) user.push_back(sample.branches[from]);
  }
}

}  // namespace profconv::perf
