#pragma once

#include "core/analysis/call_tree.h"

namespace profconv {

// Like TreeKeys::functions, but with one function for each row of the reports' function table. So a function
// stays one across the builds of its module, and pictures show the figures that reports do.
TreeKeys table_functions(Profile& profile, bool keeps_addresses);

}  // namespace profconv
