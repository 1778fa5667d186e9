#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/pipeline/options.h"

namespace profconv {

using Arguments = std::span<const std::string>;

// Sets `options` from the arguments up to the word `then`, and appends all else to `operands`. Where two
// options have a name, the first has it. Returns how many arguments came before `then` or the end.
size_t parse_arguments(Arguments arguments, const Options& options, std::vector<std::string>& operands);

// "-o,--output" as its two names.
std::vector<std::string> names_of(const Option& option);

}  // namespace profconv
