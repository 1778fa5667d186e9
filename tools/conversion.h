#pragma once

#include "tools/command_line.h"

namespace profconv {

// Runs a command line from its inputs to its output. Returns the number of samples read.
int64_t convert(CommandLine line, const Registry& registry, Diagnostics& diagnostics);

// The stages of `steps` with the implicit ones between them.
std::vector<std::unique_ptr<Stage>> build_stages(std::span<Step> steps, Output& output);

}  // namespace profconv
