#pragma once

#include "tools/command_line.h"

namespace profconv {

// The verb that runs the rest of its chain once per input.
extern const Verb kBatch;

// Throws Error::usage if `batch` stands anywhere but first.
bool is_batch(const CommandLine& line);

// Says what became of the files, and throws at the end if any failed.
void run_batch(const CommandLine& line, const Registry& registry, Diagnostics& diagnostics);

}  // namespace profconv
