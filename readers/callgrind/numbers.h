#pragma once

#include <cstdint>
#include <string_view>

#include "core/base/words.h"

namespace profconv::callgrind {

// 16 or more if it is no hexadecimal digit.
constexpr uint64_t digit_value(char c) {
  if (is_digit(c)) return c - '0';
  const int letter = (c | ' ') - 'a';
  return letter >= 0 ? letter + 10 : 16;
}

// A decimal or 0x number with an optional sign, and the blanks after it. Numbers are taken modulo 2^64,
// since some writers print negative costs as unsigned.
[[gnu::always_inline]] inline bool take_number(std::string_view& text, uint64_t& number) {
  const char* at = text.data();
  const char* const end = at + text.size();
  const bool is_negative = at != end && *at == '-';
  if (at != end && (is_negative || *at == '+')) ++at;
  const bool is_hex = end - at > 2 && at[0] == '0' && at[1] == 'x';
  if (is_hex) at += 2;
  // Most numbers have a digit or two, where calling std::from_chars costs more than the work.
  const uint64_t base = is_hex ? 16 : 10;
  const char* stop = at;
  for (number = 0; stop != end && !is_blank(*stop); ++stop) {
    const uint64_t digit = digit_value(*stop);
    if (digit >= base || __builtin_mul_overflow(number, base, &number) ||
        __builtin_add_overflow(number, digit, &number)) {
      return false;
    }
  }
  if (stop == at) return false;
  if (is_negative) number = -number;
  text.remove_prefix(stop - text.data());
  skip_blanks(text);
  return true;
}

}  // namespace profconv::callgrind
