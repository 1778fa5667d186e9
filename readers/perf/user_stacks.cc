#include "readers/perf/user_stacks.h"

#include <fmt/core.h>

#include <bit>

#include "core/binary/binary_store.h"
#include "core/model/units.h"

namespace profconv::perf {
namespace {

// The DWARF number of each of perf's x86 registers; flags and segments have no use here.
constexpr uint8_t kUnused = 0xff;
constexpr std::array<uint8_t, 24> kX86Numbers = {
    0,       3,       2,       1,       4, 5, 6,  7,  16, kUnused, kUnused, kUnused,
    kUnused, kUnused, kUnused, kUnused, 8, 9, 10, 11, 12, 13,      14,      15};

const unwind::Architecture* architecture_of(std::string_view name, uint64_t register_mask) {
  // A pipe may not say, but perf always asks for the same registers.
  if (name == "x86_64" || (name.empty() && register_mask == 0xff0fff)) return &unwind::kX8664;
  if (name == "aarch64" || name == "arm64" || (name.empty() && std::countr_one(register_mask) == 33)) {
    return &unwind::kAArch64;
  }
  return nullptr;
}

unwind::Registers read_registers(const Words& words, uint64_t mask,
                                 const unwind::Architecture& architecture) {
  unwind::Registers registers;
  for (size_t i = 0; mask != 0; mask &= mask - 1, ++i) {
    size_t number = std::countr_zero(mask);
    if (&architecture == &unwind::kX8664)
      number = number < kX86Numbers.size() ? kX86Numbers[number] : kUnused;
    if (number < unwind::Registers::kCount) registers.set(number, words[i]);
  }
  return registers;
}

}  // namespace

void UserStacks::unwind(const SampleRecord& sample, const Attribute& attribute, const Process& process,
                        CallChain& chain) {
  if (!attribute.has(PERF_SAMPLE_STACK_USER)) return;
  ++samples_;
  architecture_ = architecture_of(source_.info().architecture, attribute.user_registers);
  if (architecture_ == nullptr || !sample.has_64_bit_registers) {
    ++unsupported_;
    return;
  }
  const unwind::Registers registers =
      read_registers(sample.registers, attribute.user_registers, *architecture_);
  const std::optional<uint64_t> top = registers.get(architecture_->stack_pointer);
  // The kernel's own threads can come with user registers that are all zero.
  if (!top || *top == 0 || !registers.get(architecture_->program_counter)) return;

  const std::optional<uint64_t> sampled =
      chain.kernel.empty() && chain.guest.empty() ? sample.ip : std::nullopt;
  chain.user.clear();
  process_ = &process;
  const unwind::Ending ending =
      unwind::unwind(*architecture_, registers, {*top, sample.stack}, *this, chain.user);
  if (sampled) chain.user.front() = *sampled;
  chain.is_truncated = ending == unwind::Ending::kOutOfBytes;
  if (chain.is_truncated) ++(sample.stack_fills_copy ? too_deep_ : cut_by_kernel_);
  copy_bytes_ = attribute.user_stack_bytes;
  if (ending == unwind::Ending::kLost) ++lost_;
}

unwind::Code::Place UserStacks::at(uint64_t address) {
  const Mapping* mapping = process_->find(address);
  if (mapping == nullptr) return {};
  if (raw(mapping->module) >= tables_.size()) tables_.resize(source_.profile().module_count());
  auto& table = tables_[raw(mapping->module)];
  if (!table) {
    table.emplace();
    if (auto binary = source_.profile().module(mapping->module).is_jit()
                          ? nullptr
                          : find_binary(source_.profile(), mapping->module)) {
      table = std::make_unique<unwind::RuleTable>(std::move(binary), *architecture_);
    }
  }
  return {true, *table ? (*table)->find(address - mapping->bias) : nullptr};
}

void UserStacks::report() const {
  constexpr uint32_t kLargestCopy = 65528;
  const auto warn = [&](int64_t count, std::string_view what) {
    // A few samples in every recording catch a process half made.
    if (percent(count, samples_) < 0.1 || (count < 3 && count < samples_)) return;
    source_.diagnostics().warn(
        fmt::format("{}: {:.1f}% of the stacks {}", source_.input().name(), percent(count, samples_), what));
  };
  warn(too_deep_,
       fmt::format("are deeper than the {} bytes copied, and start at [truncated]; {}", copy_bytes_,
                   copy_bytes_ >= kLargestCopy
                       ? "build with frame pointers and use `perf record -g`"
                       : fmt::format("`perf record --call-graph dwarf,{}` copies more",
                                     std::clamp<uint64_t>(uint64_t{copy_bytes_} * 4, 16384, kLargestCopy))));
  warn(cut_by_kernel_, "start at [truncated], as the kernel stops copying at a page that is not in memory");
  warn(lost_, "stop in code without unwind rules; if its binary is elsewhere, pass --search-dir or --symfs");
  warn(unsupported_, "have no user-space callers: only x86-64 and AArch64 programs can be unwound");
}

}  // namespace profconv::perf
