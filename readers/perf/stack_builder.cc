#include "readers/perf/stack_builder.h"

namespace profconv::perf {

LocationId StackBuilder::add_location(const Mapping* mapping, uint64_t address) {
  if (mapping == nullptr) return profile_.add_location(ModuleId::kNone, address);
  if (mapping->function == FunctionId::kUnknown)
    return profile_.add_location(mapping->module, address - mapping->bias);
  const Frame frame{mapping->function};
  return profile_.add_location(mapping->module, address - mapping->bias, {&frame, 1});
}

inline LocationId StackBuilder::location(const Mapping* mapping, uint64_t address) {
  if (mapping == nullptr) return add_location(mapping, address);
  const uint64_t offset = address - mapping->bias;
  const uint64_t hash = (offset + (uint64_t{raw(mapping->module)} << 40)) * 0x9e3779b97f4a7c15;
  RecentLocation& recent = recent_locations_[hash >> (64 - kRecentBits)];
  if (recent.offset != offset || recent.module != mapping->module) [[unlikely]] {
    recent = {offset, mapping->module, add_location(mapping, address)};
  }
  return recent.location;
}

StackId StackBuilder::user_part(const CallChain& chain, const Task& task) {
  if (chain.is_truncated && !truncated_)
    truncated_ = profile_.add_stack(StackId::kEmpty, profile_.add_marker("[truncated]"));
  const StackId root = chain.is_truncated ? *truncated_ : StackId::kEmpty;
  const Process& process = *task.process;
  LastStack& last = last_stacks_[raw(task.thread) % last_stacks_.size()];
  if (last.process != &process || last.changes != process.changes || last.root != root) {
    last.process = &process;
    last.changes = process.changes;
    last.root = root;
    last.depth = 0;
  }

  const size_t depth = chain.user.size();
  if (last.levels.size() < depth) last.levels.resize(depth);
  Level* const levels = last.levels.data();
  const auto addresses = chain.user.rbegin();
  size_t shared = 0;
  while (shared < std::min(depth, last.depth) && levels[shared].address == addresses[shared]) ++shared;
  last.depth = depth;

  // Locations first: unlike the steps through the stacks, their cache misses can overlap.
  for (size_t i = shared; i < depth; ++i) {
    levels[i].address = addresses[i];
    levels[i].location = location(process.find(addresses[i]), addresses[i]);
  }
  StackId stack = shared == 0 ? root : levels[shared - 1].stack;
  for (size_t i = shared; i < depth; ++i)
    stack = levels[i].stack = profile_.add_stack(stack, levels[i].location);
  return stack;
}

StackId StackBuilder::add_system_part(StackId stack, const CallChain& chain) {
  for (auto address = chain.kernel.rbegin(); address != chain.kernel.rend(); ++address) {
    stack = profile_.add_stack(stack, location(&mappings_.in_kernel(*address), *address));
  }
  for (auto address = chain.guest.rbegin(); address != chain.guest.rend(); ++address) {
    const ModuleId guest = profile_.add_module({.path = profile_.add_string("[guest]"), .limit = UINT64_MAX});
    stack = profile_.add_stack(stack, profile_.add_location(guest, *address));
  }
  return stack;
}

}  // namespace profconv::perf
