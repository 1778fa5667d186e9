#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "readers/perf/tasks.h"

namespace profconv::perf {

// A runtime announces its jit-PID.dump by mapping it.
bool is_jitdump(std::string_view path);

// The code in that dump, latest first; none if it cannot be found. Where the recording did not use the dump's
// clock (`perf record -k mono`), `mapped_at` lines the two up.
std::vector<Process::TimedMapping> load_jit_code(Profile& profile, std::string_view recorded_path,
                                                 std::optional<uint64_t> mapped_at);

}  // namespace profconv::perf
