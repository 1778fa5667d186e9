#pragma once

#include "tools/registry.h"

namespace profconv {

// The whole of main(), for a program with the given formats and verbs. Returns the exit status.
int run_program(int argc, const char* const* argv, const Registry& registry);

}  // namespace profconv
