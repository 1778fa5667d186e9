#pragma once

#include <string>
#include <string_view>
#include <vector>

// The brackets in the names of functions, as C++, Rust, Go and their kin spell them.
namespace profconv {

struct Brackets {
  size_t open;
  size_t close;
  // Template arguments or parameters, which a name can do without; not Go's receivers or Rust's <T as Trait>.
  bool holds_arguments;
};

// In the order in which they open. The signs of operators are no brackets, and neither are those left open.
std::vector<Brackets> bracket_pairs(std::string_view name);

// Writes `gap` for the arguments that lie within `kept_levels` other lists of arguments.
std::string with_arguments_elided(std::string_view name, size_t kept_levels, std::string_view gap);

// Without template and generic arguments, and without Rust's hash.
std::string without_template_arguments(std::string_view name);

}  // namespace profconv
