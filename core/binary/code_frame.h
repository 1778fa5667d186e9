#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/model/entities.h"

// What look-ups give. Jobs make these, so they hold no ids; they last as long as what was asked.
namespace profconv {

// See Function.
struct CodeName {
  std::string name;
  std::string_view system_name;
  uint32_t ordinal = 0;
};

struct CodeFrame {
  const CodeName* function = nullptr;
  uint64_t start = kNoOffset;  // Of a function without a name, if its bounds are known.
  std::string_view file;
  uint32_t line = 0;
  uint32_t column = 0;
};

// What is wanted beyond the name of the outermost function.
struct Detail {
  bool inlines = false;
  bool lines = false;
};

// Why inline frames are lacking although there is DWARF.
enum class Gap { kNone, kSplitUnit, kSupplement };

}  // namespace profconv
