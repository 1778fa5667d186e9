#pragma once

#include <charconv>
#include <cstdint>
#include <string_view>

namespace profconv::callgrind {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }

inline void skip_blanks(std::string_view& text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
}

inline std::string_view take_word(std::string_view& text) {
  size_t size = 0;
  while (size < text.size() && !is_blank(text[size])) ++size;
  const std::string_view word = text.substr(0, size);
  text.remove_prefix(size);
  skip_blanks(text);
  return word;
}

// A decimal or 0x number with an optional sign, and the blanks after it. Numbers are taken modulo 2^64,
// since some writers print negative costs as unsigned.
inline bool take_number(std::string_view& text, uint64_t& number) {
  const char* at = text.data();
  const char* const end = at + text.size();
  const bool is_negative = at != end && *at == '-';
  if (at != end && (is_negative || *at == '+')) ++at;
  const bool is_hex = end - at > 2 && at[0] == '0' && at[1] == 'x';
  if (is_hex) at += 2;
  const auto [stop, error] =
      is_hex ? std::from_chars(at, end, number, 16) : std::from_chars(at, end, number, 10);
  if (error != std::errc() || (stop != end && !is_blank(*stop))) return false;
  if (is_negative) number = -number;
  text.remove_prefix(stop - text.data());
  skip_blanks(text);
  return true;
}

}  // namespace profconv::callgrind
