#pragma once

#include <string_view>

namespace profconv::fuzz {

// Converts `profile` with one of the writers, picked by `choice`, and aborts unless cost is conserved.
void check_conversion(std::string_view profile, std::string_view format, size_t choice);

}  // namespace profconv::fuzz
