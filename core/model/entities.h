#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "core/model/ids.h"

namespace profconv {

enum class ModuleKind : uint8_t {
  kUser,          // An ELF file, or a name without a file. Offsets are file offsets.
  kVdso,          // Offsets count from the start of the image.
  kKernel,        // Offsets count from the symbol `anchor`; without one they are addresses.
  kKernelModule,  // Offsets count from the load address.
  kPerfMap,       // JIT code named by the perf-PID.map at `path`. Offsets are addresses.
  kJitDump,       // JIT code held in the jitdump at `path`. Offsets are positions in that file.
};

// What perf calls the kernel's module.
constexpr std::string_view kKernelPath = "[kernel.kallsyms]";

// One binary, wherever it was mapped. Modules are the same if kind, base name and build id agree; without
// a build id, if kind, path, device and inode do. The other fields are those of the first one seen.
struct Module {
  StringId path{};
  StringId build_id{};  // Lower-case hex.
  ModuleKind kind = ModuleKind::kUser;
  uint64_t device = 0;  // As makedev() gives it; 0 if unknown.
  uint64_t inode = 0;
  uint64_t inode_generation = 0;
  // One mapping, for showing addresses: address = start + offset - file_offset.
  uint64_t start = 0;
  uint64_t limit = 0;
  uint64_t file_offset = 0;
  StringId anchor{};      // The kernel symbol that was at `start`.
  StringId os_release{};  // Of the recorded kernel; evidence where there is no build id.

  bool is_kernel() const { return kind == ModuleKind::kKernel || kind == ModuleKind::kKernelModule; }
  bool is_jit() const { return kind == ModuleKind::kPerfMap || kind == ModuleKind::kJitDump; }
  uint64_t address_of(uint64_t offset) const { return start + offset - file_offset; }
};

enum class FunctionKind : uint8_t {
  kNamed,
  kUnnamed,    // "libfoo.so+0x1a40", where unwind tables say that a function starts there.
  kUnbounded,  // The same form for one address of unknown code. Stack views show "[libfoo.so]" instead.
  kMarker,     // No code at all, such as "[truncated]".
};

// All fields are identity, and none depends on how much symbol detail was asked for.
struct Function {
  StringId name{};         // For people: demangled, without parameters.
  StringId system_name{};  // As the linker knows it; keeps overloads apart. May be empty.
  ModuleId module{};
  StringId file{};  // Only where the input format declares it; otherwise see Frame::file.
  uint32_t start_line = 0;
  uint32_t ordinal = 0;  // Tells apart local symbols of one name in one module.
  FunctionKind kind = FunctionKind::kNamed;

  bool operator==(const Function&) const = default;
};

// A place in the source. In a caller, it is the place of the call.
struct Frame {
  FunctionId function{};
  StringId file{};
  uint32_t line = 0;
  uint32_t column = 0;

  bool operator==(const Frame&) const = default;
};

constexpr uint64_t kNoOffset = UINT64_MAX;

// A place in the code. Return addresses have been moved back into their call instruction.
struct Location {
  ModuleId module{};
  uint64_t offset = kNoOffset;  // See ModuleKind. Outside any module, an address.
  // Outermost first: all but the first are inlined. Empty until the location is named.
  std::span<const Frame> frames = {};
};

struct Thread {
  static constexpr int32_t kUnknown = -1;
  StringId comm{};
  int32_t pid = kUnknown;
  int32_t tid = kUnknown;

  bool operator==(const Thread&) const = default;
};

struct Label {
  StringId key{};
  StringId text{};  // For a number, its unit.
  int64_t number = 0;
  bool is_number = false;

  bool operator==(const Label&) const = default;
};

// The letters that perf puts after an event's name and a colon, as in "cycles:upp".
constexpr std::string_view kEventModifiers = "ukhIGHpPSDWeb";

// A kind of cost. Events are the same if name, unit, decimals and side agree.
struct Event {
  std::string name = {};
  // pprof's words: "nanoseconds", "bytes", "count", ... Empty for the bare weights of collapsed stacks.
  std::string unit = {};
  uint8_t decimals = 0;  // Values are stored times 10^decimals.
  // Whether Sample::count holds real sample counts that no event of the profile repeats.
  bool is_sampled = false;
  bool is_baseline = false;  // The first side of a comparison; its twin has the same name and unit.
};

}  // namespace profconv
