#include "core/binary/jitdump.h"

#include <map>

#include "core/base/error.h"
#include "core/io/byte_reader.h"

namespace profconv {
namespace {

constexpr uint32_t kMagic = 0x4A695444;
constexpr uint32_t kHeaderBytes = 40;
constexpr uint32_t kRecordHeaderBytes = 16;
constexpr uint64_t kCycleCounterFlag = 1;
enum RecordKind : uint32_t { kLoad = 0, kMove = 1 };

void read_header(ByteReader& file, JitDump& dump) {
  file.skip(8);  // Magic and version.
  const uint32_t size = file.u32();
  file.skip(8);  // Machine and padding.
  dump.pid = file.u32();
  file.skip(8);  // Time.
  dump.counts_cycles = (file.u64() & kCycleCounterFlag) != 0;
  file.skip(size - uint64_t{kHeaderBytes});
}

void read_records(ByteReader& file, std::vector<JitCode>& code) {
  std::map<uint64_t, size_t> loads;  // By the runtime's own number for the code.
  while (!file.at_end()) {
    const uint32_t kind = file.u32();
    const uint32_t size = file.u32();
    JitCode entry{.time = file.u64()};
    ByteReader record = file.sub(size - uint64_t{kRecordHeaderBytes});
    if (kind != kLoad && kind != kMove) continue;

    record.skip(kind == kLoad ? 16 : 24);  // Process, thread, mapping and, in a move, the old address.
    entry.address = record.u64();
    entry.size = record.u64();
    const uint64_t number = record.u64();
    if (kind == kLoad) {
      entry.name = record.c_string();
      // The code ends the record; some runtimes pad the name.
      if (entry.size > record.remaining()) record.fail("the code is longer than its record");
      entry.position = file.offset() - entry.size;
      loads[number] = code.size();
      code.push_back(entry);
    } else if (const auto load = loads.find(number); load != loads.end()) {
      JitCode moved = code[load->second];
      moved.time = entry.time;
      moved.address = entry.address;
      code.push_back(moved);
    }
  }
}

}  // namespace

JitDump parse_jitdump(std::string_view bytes) {
  JitDump dump;
  if (bytes.size() < kHeaderBytes) return dump;
  const auto magic = load<uint32_t>(bytes.data());
  if (magic != kMagic && magic != byte_swapped(kMagic)) return dump;
  ByteReader file(bytes, "jitdump", 0, magic != kMagic);
  try {
    read_header(file, dump);
    read_records(file, dump.code);
  } catch (const Error&) {
    // What was lost shows as code without a name, which the summary of missing names reports.
  }
  return dump;
}

}  // namespace profconv
