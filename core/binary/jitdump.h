#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace profconv {

// A piece of JIT code that came to lie at `address`, by being compiled or moved there.
struct JitCode {
  uint64_t time = 0;
  uint64_t address = 0;
  uint64_t size = 0;
  uint64_t position = 0;  // Of its first byte within the dump.
  std::string_view name;  // Points into the dump.
};

struct JitDump {
  std::vector<JitCode> code;  // In the order of the file.
  uint32_t pid = 0;
  bool counts_cycles = false;  // Times come from the processor's counter, not from CLOCK_MONOTONIC.
};

// Reads as far as the records are sound, since a runtime that is killed or still running leaves the last one
// unfinished. Bytes that are no jitdump give no code.
JitDump parse_jitdump(std::string_view bytes);

}  // namespace profconv
