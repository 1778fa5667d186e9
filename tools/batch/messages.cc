#include "tools/batch/messages.h"

#include <fmt/core.h>
#include <re2/re2.h>

namespace profconv {
namespace {

// A message about the file itself tells of damage, and then it matters which files have it.
constexpr int64_t kMostFilesNamed = 10;

std::string without_figures(std::string line) {
  static const RE2 figure(R"( \(\d+ times\)$| \d[\d.,]*)");
  RE2::GlobalReplace(&line, figure, "");
  return line;
}

}  // namespace

void BatchMessages::print(const std::string& input, Diagnostics& said) {
  const std::string name = input + ": ";
  for (std::string& line : said.take_lines()) {
    const size_t start = line.find(' ') + 1;  // After "note:" or "warning:".
    const bool is_about_file = line.compare(start, name.size(), name) == 0;
    if (is_about_file) line.erase(start, name.size());
    Kind& kind = kinds_[without_figures(line)];
    if (shows_all_ || kind.shown < (is_about_file ? kMostFilesNamed : 1)) {
      ++kind.shown;
      print_message(name + line);
    } else if (kind.unshown++ == 0) {
      kind.first_unshown = name + line;
    }
  }
}

void BatchMessages::print_repeats() const {
  for (const auto& [text, kind] : kinds_) {
    if (kind.unshown == 1) print_message(kind.first_unshown);
    if (kind.unshown > 1) {
      print_message(
          fmt::format("{} (likewise for {} more; -v names them)", kind.first_unshown, kind.unshown - 1));
    }
  }
}

}  // namespace profconv
