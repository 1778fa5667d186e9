#pragma once

#include <string>
#include <string_view>

// Fitting text into columns of a terminal. All of it must have been through printable().
namespace profconv::report {

size_t text_width(std::string_view text);

// Cuts the end off.
std::string fit_text(std::string_view text, size_t width);

// Empties template arguments and parameters, from the innermost out, and then cuts the middle out.
std::string fit_name(std::string_view name, size_t width);

}  // namespace profconv::report
