#include "readers/perf/stack_builder.h"

#include <algorithm>

namespace profconv::perf {

[[gnu::always_inline]] inline LocationId StackBuilder::location(const Mapping* mapping, uint64_t address) {
  if (mapping == nullptr) return profile_.add_location(ModuleId::kNone, address);
  const uint64_t offset = address - mapping->bias;
  if (mapping->function == FunctionId::kUnknown) return profile_.add_location(mapping->module, offset);
  const Frame frame{mapping->function};
  return profile_.add_location(mapping->module, offset, {&frame, 1});
}

std::span<const LocationId> StackBuilder::locate(const CallChain& chain, const Task& task) {
  const Process& process = *task.process;
  LastStack& last = last_stacks_[raw(task.thread) % last_stacks_.size()];
  const bool is_comparable = last.process == &process && last.changes == process.changes;
  const size_t most_shared = is_comparable ? std::min(last.user_depth, chain.user.size()) : 0;
  last.process = &process;
  last.changes = process.changes;
  last.user_depth = chain.user.size();
  const size_t size = 1 + chain.user.size() + chain.kernel.size() + chain.guest.size();
  if (last.locations.size() < size) {
    last.addresses.resize(size);
    last.locations.resize(size);
  }

  uint64_t* known = last.addresses.data() + 1;
  LocationId* next = last.locations.data() + 1;
  auto address = chain.user.rbegin();
  for (const uint64_t* end = known + most_shared; known != end && *known == *address; ++known, ++address)
    ++next;
  for (; address != chain.user.rend(); ++address) {
    *known++ = *address;
    *next++ = location(process.find(*address), *address);
  }
  for (address = chain.kernel.rbegin(); address != chain.kernel.rend(); ++address) {
    *next++ = location(&mappings_.in_kernel(*address), *address);
  }
  for (address = chain.guest.rbegin(); address != chain.guest.rend(); ++address) {
    const ModuleId guest = profile_.add_module({.path = profile_.add_string("[guest]"), .limit = UINT64_MAX});
    *next++ = profile_.add_location(guest, *address);
  }

  if (!chain.is_truncated) return {last.locations.data() + 1, next};
  if (!truncated_) truncated_ = profile_.add_marker("[truncated]");
  last.locations.front() = *truncated_;
  return {last.locations.data(), next};
}

}  // namespace profconv::perf
