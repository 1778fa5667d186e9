#pragma once

#include <string>

namespace profconv {

enum class Fetched { kExecutable, kDebugFile };

// Asks the servers in DEBUGINFOD_URLS for a file, and returns its path in their client's cache; empty if
// none has it. Throws if libdebuginfod is not installed.
std::string fetch_from_debuginfod(const std::string& build_id, Fetched what);

}  // namespace profconv
