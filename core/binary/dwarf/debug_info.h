#pragma once

#include <memory>
#include <vector>

#include "core/binary/binary.h"
#include "core/binary/code_frame.h"
#include "core/binary/symbols/symbol_table.h"

namespace profconv {

// Lines and inline frames from a binary's DWARF. For any thread.
class DebugInfo {
 public:
  // An inlined function gets the name that its out-of-line copy has in `symbols`.
  DebugInfo(const Binary& binary, const SymbolTable& symbols);
  ~DebugInfo();

  // The last of `frames` is the function at `address`. Adds what was inlined into it, and the lines.
  Gap expand(uint64_t address, Detail detail, std::vector<CodeFrame>& frames) const;

 private:
  class Reader;
  struct Shared;
  std::unique_ptr<Shared> shared_;
};

}  // namespace profconv
