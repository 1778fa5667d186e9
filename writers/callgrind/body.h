#pragma once

#include "core/io/output.h"
#include "writers/callgrind/costs.h"

namespace profconv::callgrind {

// Writes a block per function: its self costs and its calls, position by position.
void write_body(Profile& profile, const Costs& costs, bool has_addresses, Output& output);

}  // namespace profconv::callgrind
