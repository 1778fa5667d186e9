#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace profconv {

// Valid UTF-8 without control characters: each offending byte becomes \xNN.
std::string printable(std::string_view text);

// The number that the whole of `text` spells.
template <class Integer>
std::optional<Integer> parse_integer(std::string_view text, int base = 10) {
  Integer value{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value, base);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

}  // namespace profconv
