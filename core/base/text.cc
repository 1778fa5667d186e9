#include "core/base/text.h"

#include <fmt/core.h>
#include <unistr.h>

#include <algorithm>

namespace profconv {
namespace {

// Besides the C0 and C1 controls: the marks that reorder text, and the two that XML forbids.
bool is_harmless(ucs4_t c) {
  return c >= 0x20 && !(c >= 0x7f && c < 0xa0) && !(c >= 0x2028 && c <= 0x202e) &&
         !(c >= 0x2066 && c <= 0x2069) && c != 0xfffe && c != 0xffff;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  while (true) {
    const size_t plain = std::ranges::find_if(text, [](char c) { return c < ' ' || c > '~'; }) - text.begin();
    result.append(text.substr(0, plain));
    text.remove_prefix(plain);
    if (text.empty()) return result;
    const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
    ucs4_t character = *bytes;
    const int length = character < 0x80 ? 1 : u8_mbtoucr(&character, bytes, text.size());
    if (length > 0 && is_harmless(character)) {
      result.append(text.data(), length);
      text.remove_prefix(length);
    } else {
      result += fmt::format("\\x{:02x}", *bytes);
      text.remove_prefix(1);
    }
  }
}

}  // namespace profconv
