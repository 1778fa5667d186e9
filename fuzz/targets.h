#pragma once

#include <string_view>

namespace profconv::fuzz {

// Runs one input through a target: a format's name, or unwinder, elf, perf-map or jitdump. Refusing the input
// is fine. Aborts if cost is lost on the way to the writer, or between the writer and reading its output
// back.
void run_target(std::string_view target, std::string_view input);

}  // namespace profconv::fuzz
