#include "transforms/list_file.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/io/line_reader.h"

namespace profconv {

std::vector<std::string> read_list_file(const std::string& path) {
  Input input = Input::open(path);
  LineReader lines(input);
  std::vector<std::string> items;
  while (auto line = lines.next()) {
    if (line->find_first_of(std::string_view("\0\r", 2)) != std::string_view::npos) {
      throw Error::usage(
          fmt::format("{}: line {}: holds a NUL or a lone carriage return; list one item a line",
                      input.name(), lines.number()));
    }
    line->remove_prefix(std::min(line->find_first_not_of(" \t"), line->size()));
    if (!line->empty() && !line->starts_with("# ")) items.emplace_back(*line);
  }
  // It must not pass for "no filter", or for "standard input".
  if (items.empty()) throw Error::usage(input.name() + ": lists nothing");
  return items;
}

}  // namespace profconv
