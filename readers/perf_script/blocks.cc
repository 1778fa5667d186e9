#include "readers/perf_script/blocks.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/io/line_reader.h"

namespace profconv::perf_script {
namespace {

Line::Kind classify(std::string_view line, std::vector<Header>& headers) {
  if (line.empty()) return Line::Kind::kBlank;
  if (trimmed(line).starts_with('#')) return Line::Kind::kComment;
  if (line.starts_with("PERF_RECORD_") || line.find(": PERF_RECORD_") != std::string_view::npos) {
    return Line::Kind::kOtherRecord;
  }
  const std::optional<Header> header = parse_header(line);
  if (header) headers.push_back(*header);
  return header ? Line::Kind::kHeader : Line::Kind::kOther;
}

}  // namespace

Fingerprint Fingerprint::of(std::string_view text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return {hash.low64, hash.high64};
}

void Block::scan(std::string_view text) {
  lines.clear();
  headers.clear();
  while (!text.empty()) {
    Line& line = lines.emplace_back(Line{Line::Kind::kOther, take_line(text)});
    // Nearly all lines are frames, and perf starts only those with a tab.
    if (!line.text.starts_with('\t')) line.kind = classify(line.text, headers);
    if (line.kind == Line::Kind::kOther) {
      line.fingerprint = Fingerprint::of(line.text);
    } else if (line.kind == Line::Kind::kHeader) {
      line.fingerprint = Fingerprint::of(headers.back().frame);
    }
  }
}

}  // namespace profconv::perf_script
