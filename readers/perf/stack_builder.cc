#include "readers/perf/stack_builder.h"

namespace profconv::perf {

LocationId StackBuilder::location(const Mapping* mapping, uint64_t address) {
  if (mapping == nullptr) return profile_.add_location(ModuleId::kNone, address);
  if (mapping->function == FunctionId::kUnknown)
    return profile_.add_location(mapping->module, address - mapping->bias);
  const Frame frame{mapping->function};
  return profile_.add_location(mapping->module, address - mapping->bias, {&frame, 1});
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
    last.frames.clear();
  }

  auto address = chain.user.rbegin();
  size_t shared = 0;
  for (; shared < last.frames.size() && address != chain.user.rend() && last.frames[shared].first == *address;
       ++address) {
    ++shared;
  }
  last.frames.resize(shared);
  StackId stack = shared == 0 ? root : last.frames.back().second;
  for (; address != chain.user.rend(); ++address) {
    stack = profile_.add_stack(stack, location(process.find(*address), *address));
    last.frames.emplace_back(*address, stack);
  }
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
