// perf.data, as a file, a pipe or a folder.

#include <fmt/core.h>

#include <deque>

#include "core/pipeline/format.h"
#include "readers/perf/file_header.h"
#include "readers/perf/playback.h"
#include "readers/perf/record_order.h"

namespace profconv {
namespace perf {
namespace {

// The files data.0, data.1, ... of a `perf record --threads` folder: bare records, and some may be empty.
std::deque<Input> open_folder_parts(const Input& header) {
  std::deque<Input> parts;
  while (!header.path().empty()) {
    const std::string path = fmt::format("{}.{}", header.path(), parts.size());
    std::shared_ptr<const MappedFile> file = map_regular_file(path);
    if (!file) break;
    parts.emplace_back(std::move(file), path);
  }
  if (parts.empty()) {
    throw Error(header.name() +
                ": its samples are in the files beside it (perf record --threads); name the folder");
  }
  return parts;
}

void read_perf_data(Source& source) {
  Input& input = source.input();
  const std::optional<bool> swap = swaps_bytes(input.peek(8));
  if (!swap) throw Error(input.name() + ": does not start as perf.data does");
  const Encoding encoding{input.name(), *swap};
  Metadata metadata(encoding, source.info(), source.diagnostics());
  const DataSection data = read_file_header(input, encoding, metadata);
  if (data.is_unfinished) {
    source.diagnostics().warn(input.name() +
                              ": perf never finished this recording; it is converted as far as it goes");
  }

  std::deque<Input> parts;
  const bool may_be_folder =
      data.is_unfinished && input.path().ends_with("/data") && open_regular_file(input.path() + ".0");
  if (metadata.is_folder || may_be_folder) parts = open_folder_parts(input);
  std::vector<RecordStream> streams;
  streams.reserve(parts.size() + 1);
  streams.emplace_back(input, data.end, *swap, metadata, source.diagnostics());
  for (Input& part : parts) streams.emplace_back(part, std::nullopt, *swap, metadata, source.diagnostics());

  RecordOrder order(streams, metadata.attributes);
  Playback playback(source, metadata, encoding);
  try {
    for (auto records = order.next(); !records.empty(); records = order.next()) playback.play(records);
    if (data.later_damage) throw Error(*data.later_damage);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::kDamage) playback.finish();
    throw;
  }
  playback.finish();
}

}  // namespace
}  // namespace perf

extern const Format kPerfDataFormat = {
    .name = "perf",
    .summary = "perf.data from `perf record`: a file, a pipe or a --threads folder",
    .has_magic = true,
    .recognizes = [](std::string_view head) { return perf::swaps_bytes(head).has_value(); },
    .read = perf::read_perf_data,
};

}  // namespace profconv
