#pragma once

#include <vector>

#include "core/binary/unwind/expression.h"

namespace profconv::unwind {

// How to get from the registers at one address to those of its caller.
struct Rule {
  struct Saved {
    uint8_t number;
    int32_t offset;  // From the frame address.
  };
  struct Computed {
    uint8_t number;
    bool is_address;  // The expression says where the value lies, not what it is.
    std::vector<Operation> expression;
  };

  // The frame address is the caller's stack pointer: a register plus an offset, unless there is an
  // expression.
  uint8_t base_register = 0;
  bool is_signal_frame = false;
  bool is_outermost = false;
  int64_t base_offset = 0;
  std::vector<Saved> saved = {};
  std::vector<Operation> frame_expression = {};
  std::vector<Computed> computed = {};
};

}  // namespace profconv::unwind
