#pragma once

#include <string>
#include <string_view>

namespace profconv {

// Whether `name` begins as C++ and Rust symbols do. Readers ask this first, to spare most names a copy.
constexpr bool looks_mangled(std::string_view name) {
  return name.starts_with("_Z") || name.starts_with("_R") || name.starts_with("__Z") ||
         name.starts_with("__R");
}

// A C++ or Rust symbol as perf shows it: without parameters, return type or hash. Any other name, and one
// that does not decode, comes back as it is. For any thread.
std::string demangle(std::string_view name);

}  // namespace profconv
