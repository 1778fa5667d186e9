#include "core/io/line_reader.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/limits.h"

namespace profconv {

std::string_view take_whole_lines(Input& input, size_t size) {
  for (;; size = std::min(size * 2, limits::kLineBytes)) {
    std::string_view block = input.peek(size).substr(0, size);
    if (block.size() == size) {
      block = block.substr(0, block.rfind('\n') + 1);
      if (block.empty() && size < limits::kLineBytes) continue;
      if (block.empty()) {
        throw Error(fmt::format("{}: offset {}: a line exceeds the limit of {} bytes", input.name(),
                                input.offset(), limits::kLineBytes));
      }
    }
    input.advance(block.size());
    return block;
  }
}

void StrayLines::report(Diagnostics& diagnostics, std::string_view input_name) const {
  if (count_ == 0) return;
  diagnostics.warn(fmt::format("{}: skipped {} stray line{}, the first at line {}", input_name, count_,
                               count_ == 1 ? "" : "s", first_));
}

void LineReader::fail(std::string_view problem) const {
  throw Error::damage(fmt::format("{}: line {}: {}", input_.name(), number_, problem));
}

}  // namespace profconv
