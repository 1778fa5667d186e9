#pragma once

#include <string>
#include <vector>

namespace profconv {

// The lines of a list of names or paths, trimmed, without blank ones and "# comments". Never empty.
std::vector<std::string> read_list_file(const std::string& path);

}  // namespace profconv
