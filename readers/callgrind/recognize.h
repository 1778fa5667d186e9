#pragma once

#include <string_view>

namespace profconv::callgrind {

// Whether the events are declared near the start, among lines that are mostly callgrind's.
bool recognizes(std::string_view head);

}  // namespace profconv::callgrind
