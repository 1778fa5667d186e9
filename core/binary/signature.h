#pragma once

#include <string>
#include <string_view>

namespace profconv {

// A C++ symbol with its parameters, as in "ns::A::f(int) const", and then any suffix of a clone, such as
// ".cold". Empty for any other symbol.
std::string signature_of(std::string_view symbol);

}  // namespace profconv
