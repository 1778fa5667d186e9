#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "core/binary/symbols/symbol_table.h"

// The symbol tables that come as text. A file that cannot be read is an empty table.
namespace profconv {

struct Kallsyms {
  explicit Kallsyms(const std::string& path);

  SymbolTable kernel;
  std::map<std::string, SymbolTable, std::less<>> modules;
  bool is_zeroed = false;  // As the kernel shows it to those who may not see addresses.
};

// Calls `add` for each entry of a perf-PID.map.
void read_perf_map(const std::string& path,
                   const std::function<void(uint64_t address, uint64_t size, std::string_view name)>& add);

}  // namespace profconv
