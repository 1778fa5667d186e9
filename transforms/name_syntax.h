#pragma once

#include <optional>
#include <string>
#include <string_view>

// The little that stages need to know of how C++ and Rust spell a function's name.
namespace profconv {

// The length of a name such as "operator<<" at `at`, whose signs are no brackets; else 0.
size_t operator_size(std::string_view name, size_t at);

// Where the bracket that opens at `at` closes; nothing if there is none or it stays open.
std::optional<size_t> closing_bracket(std::string_view name, size_t at);

// Without template and generic arguments, and without Rust's hash.
std::string without_template_arguments(std::string_view name);

}  // namespace profconv
