#include "writers/report/fit.h"

#include <unistr.h>
#include <uniwidth.h>

#include <algorithm>

#include "core/base/name_syntax.h"

namespace profconv::report {
namespace {

constexpr std::string_view kGap = "..";

struct Prefix {
  size_t bytes = 0;
  size_t width = 0;
};

// The longest start of `text` that fits.
Prefix prefix_within(std::string_view text, size_t width) {
  Prefix prefix;
  while (prefix.bytes < text.size()) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(text.data() + prefix.bytes);
    ucs4_t character = *bytes;
    const int length = u8_mbtouc(&character, bytes, text.size() - prefix.bytes);
    const size_t columns = character < 0x80 ? 1 : std::max(uc_width(character, "UTF-8"), 0);
    if (prefix.width + columns > width) break;
    prefix = {prefix.bytes + length, prefix.width + columns};
  }
  return prefix;
}

}  // namespace

size_t text_width(std::string_view text) {
  const bool is_ascii = std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
  return is_ascii ? text.size() : prefix_within(text, SIZE_MAX).width;
}

std::string fit_text(std::string_view text, size_t width) {
  if (text_width(text) <= width) return std::string(text);
  if (width <= kGap.size()) return std::string(kGap.substr(0, width));
  return std::string(text.substr(0, prefix_within(text, width - kGap.size()).bytes)).append(kGap);
}

std::string fit_name(std::string_view name, size_t width) {
  if (text_width(name) <= width || width <= 2 * kGap.size()) return fit_text(name, width);
  std::string text = with_arguments_elided(name, 0, kGap);
  // Each further level is wider, so this ends within `width` rounds.
  for (size_t levels = 1; text_width(text) <= width; ++levels) {
    std::string longer = with_arguments_elided(name, levels, kGap);
    if (text_width(longer) > width) return text;
    text = std::move(longer);
  }
  // The end of a qualified name says most.
  const Prefix head = prefix_within(text, width / 3);
  const size_t tail_width = width - head.width - kGap.size();
  const size_t cut_width = text_width(text) - tail_width;
  Prefix cut = prefix_within(text, cut_width);
  if (cut.width < cut_width) cut = prefix_within(text, cut_width + 1);
  return text.substr(0, head.bytes).append(kGap).append(text, cut.bytes);
}

}  // namespace profconv::report
