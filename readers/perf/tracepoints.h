#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/io/byte_reader.h"
#include "core/model/profile.h"

namespace profconv::perf {

// The layout of one tracepoint's raw data.
struct Tracepoint {
  struct Field {
    enum class Kind { kSigned, kUnsigned, kText, kDynamicText, kRelativeText };
    std::string name;
    Kind kind;
    uint32_t offset;
    uint32_t size;
  };

  std::string name;  // "sched:sched_switch"
  std::vector<Field> fields;
  bool swap = false;

  // A label per field. Fields that lie outside `raw` are left out.
  LabelSetId labels(Profile& profile, std::string_view raw) const;
  std::optional<int64_t> number(std::string_view field_name, std::string_view raw) const;
};

// Reads perf's tracing data, adding each tracepoint under its id.
void read_tracepoints(ByteReader data, std::map<uint64_t, Tracepoint>& tracepoints);

}  // namespace profconv::perf
