#pragma once

#include <string>

#include "tools/registry.h"

namespace profconv {

std::string program_help(const Registry& registry);
std::string verb_help(const Verb& verb, const Registry& registry);

}  // namespace profconv
