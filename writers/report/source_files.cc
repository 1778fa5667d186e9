#include "writers/report/source_files.h"

#include <climits>

#include "core/base/error.h"
#include "core/io/decode.h"
#include "core/io/line_reader.h"

namespace profconv::report {
namespace {

constexpr size_t kLongestLine = 1000;
// A profile can name any file, however large.
constexpr size_t kLongestFile = size_t{64} << 20;
constexpr size_t kTabWidth = 4;

}  // namespace

std::optional<std::string> SourceFiles::line(const std::string& path, int64_t number) {
  const auto [place, is_new] = files_.try_emplace(path);
  File& file = place->second;
  if (is_new && !path.empty()) file = open(path);
  while (std::ssize(file.lines) < number && !file.rest.empty()) file.lines.push_back(take_line(file.rest));
  if (number < 1 || number > std::ssize(file.lines)) return std::nullopt;
  std::string text;
  for (const char byte : file.lines[number - 1].substr(0, kLongestLine)) {
    byte == '\t' ? text.append(kTabWidth - text.size() % kTabWidth, ' ') : text.append(1, byte);
  }
  return text;
}

SourceFiles::File SourceFiles::open(const std::string& path) try {
  const std::shared_ptr<const MappedFile> file = find(path);
  if (!file) {
    diagnostics_.note("some source files are not at their recorded paths; --search-dir says where they are");
    return {};
  }
  Input input = decoded(Input(file, path));
  const std::string_view text = input.peek(kLongestFile).substr(0, kLongestFile);
  return {input.keep_alive(), {}, text};
} catch (const Error& error) {
  diagnostics_.warn(error.what());
  return {};
}

// In a search folder, the longest end of the recorded path wins.
std::shared_ptr<const MappedFile> SourceFiles::find(const std::string& path) const {
  for (const std::string& folder : options_.search_dirs) {
    const std::string whole = "/" + path.substr(0, PATH_MAX);
    for (size_t slash = 0; slash != std::string::npos; slash = whole.find('/', slash + 1)) {
      if (auto file = map_regular_file(folder + whole.substr(slash))) return file;
    }
  }
  return map_regular_file(options_.symfs.empty() ? path : options_.symfs + "/" + path);
}

}  // namespace profconv::report
