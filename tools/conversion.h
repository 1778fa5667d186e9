#pragma once

#include "tools/command_line.h"

namespace profconv {

// Runs a command line from its inputs to its output. Returns the number of samples read.
int64_t convert(CommandLine line, const Registry& registry, Diagnostics& diagnostics);

// What convert() threw, as a line for the user.
inline std::string cause_of(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
}

// convert()'s first part, which opens nothing: gives the line the writer and the input that it leaves out, or
// throws Error::usage. Returns the output's path.
std::string complete(CommandLine& line, const Registry& registry);

// The stages of `steps` with the implicit ones between them.
std::vector<std::unique_ptr<Stage>> build_stages(std::span<Step> steps, Output& output,
                                                 bool joins_inputs = false);

}  // namespace profconv
