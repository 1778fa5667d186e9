#pragma once

#include <map>
#include <string>
#include <string_view>

#include "core/binary/symbols/symbol_table.h"

// The symbol tables that come as text.
namespace profconv {

// A regular file's text, however it was saved. Empty on failure.
std::string read_table_text(const std::string& path);

struct Kallsyms {
  explicit Kallsyms(std::string_view text);

  SymbolTable kernel;
  std::map<std::string, SymbolTable, std::less<>> modules;
  bool is_zeroed = false;  // As the kernel shows it to those who may not see addresses.
};

// A line of a perf-PID.map.
struct PerfMapEntry {
  uint64_t address;
  uint64_t size;
  std::string_view name;
};
std::vector<PerfMapEntry> parse_perf_map(std::string_view text);

}  // namespace profconv
