#pragma once

#include <xxhash.h>

#include <cstdint>
#include <string_view>

#include "core/model/entities.h"
#include "core/model/info.h"

// The layout of the stream, for its reader and its writer. docs/stream.md describes it. Users keep
// streams as files: any change here needs a new version, and the old ones must still be read.
namespace profconv::stream {

constexpr std::string_view kMagic = "\x89PCS\r\n\x1a\n";
constexpr uint32_t kVersion = 1;

// A frame is a type (1 byte), its payload's size (4 bytes) and checksum (8 bytes), then the payload.
enum class FrameType : uint8_t { kOptions = 1, kRows = 2, kGraphRows = 3, kEnd = 4 };
constexpr size_t kFrameHeaderBytes = 13;

inline uint64_t checksum(uint8_t type, std::string_view payload) {
  return XXH3_64bits_withSeed(payload.data(), payload.size(), type);
}

// What a frame of rows defines ahead of them. Each entry gets the next id of its table.
enum class Entry : uint8_t { kDone, kString, kModule, kFunction, kLocation, kThread, kLabels, kEvent };

// A row starts with the bits of the fields that differ from the row before it.
enum RowBits : uint8_t {
  kNewEvent = 1 << 0,
  kNewThread = 1 << 1,
  kNewLabels = 1 << 2,
  kNewCount = 1 << 3,
  kNewValue = 1 << 4,
  kNewTime = 1 << 5,
  kNewCpu = 1 << 6,
};

// The fields of each entity, in stream order. `visit` reads or writes them.
template <class Visit>
void fields(Module& m, Visit& visit) {
  visit(m.path, m.build_id, m.kind, m.device, m.inode, m.inode_generation, m.start, m.limit, m.file_offset,
        m.anchor, m.os_release);
}
template <class Visit>
void fields(Function& f, Visit& visit) {
  visit(f.name, f.system_name, f.module, f.file, f.start_line, f.ordinal, f.kind);
}
template <class Visit>
void fields(Frame& frame, Visit& visit) {
  visit(frame.function, frame.file, frame.line, frame.column);
}
template <class Visit>
void fields(Thread& thread, Visit& visit) {
  visit(thread.comm, thread.pid, thread.tid);
}
template <class Visit>
void fields(Label& label, Visit& visit) {
  visit(label.key, label.text, label.number, label.is_number);
}
template <class Visit>
void fields(Event& event, Visit& visit) {
  visit(event.name, event.unit, event.decimals, event.is_sampled, event.is_baseline);
}
template <class Visit>
void fields(Info& info, Visit& visit) {
  visit(info.command, info.host, info.os_release, info.architecture, info.comments, info.start_unix_ns,
        info.duration_ns, info.lost_samples, info.default_event, info.period_type, info.period_unit,
        info.period, info.drop_frames, info.keep_frames, info.doc_url);
}
template <class Visit>
void fields(SymbolOptions& options, Visit& visit) {
  visit(options.binaries, options.search_dirs, options.perf_maps, options.symfs, options.kallsyms,
        options.vmlinux, options.no_inline);
}

// Sums per event, which the end frame repeats. They wrap around.
struct Totals {
  uint64_t counts = 0;
  uint64_t values = 0;

  bool operator==(const Totals&) const = default;
};
template <class Visit>
void fields(Totals& totals, Visit& visit) {
  visit(totals.counts, totals.values);
}

constexpr uint64_t to_zigzag(int64_t value) { return static_cast<uint64_t>(value) << 1 ^ (value >> 63); }
constexpr int64_t from_zigzag(uint64_t value) { return static_cast<int64_t>(value >> 1 ^ -(value & 1)); }

}  // namespace profconv::stream
