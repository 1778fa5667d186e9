#include "readers/callgrind/block.h"

#include "core/io/line_reader.h"
#include "readers/callgrind/numbers.h"

namespace profconv::callgrind {

Line scan_numbers(std::string_view text, std::vector<uint64_t>& numbers) {
  Line line{.text = text};
  for (; !text.empty(); ++line.count) {
    const char first = text.front();
    const uint8_t bit = line.count < Line::kMostPositions ? 1 << line.count : 0;
    uint64_t number = 0;
    if (!take_number(text, number)) {
      if (take_word(text).size() != 1 || (first != '.' && (first != '*' || bit == 0))) {
        line.rest = is_digit(first) ? Line::Rest::kBadNumber : Line::Rest::kOther;
        break;
      }
      (first == '*' ? line.only_positions : line.only_costs) |= bit;
    }
    if (!is_digit(first)) line.relative |= bit;
    numbers.push_back(number);
  }
  return line;
}

[[gnu::flatten]] void Block::scan(std::string_view text) {
  lines.clear();
  numbers.clear();
  while (!text.empty()) {
    std::string_view line = take_line(text);
    skip_blanks(line);
    lines.push_back(scan_numbers(line, numbers));
  }
}

}  // namespace profconv::callgrind
