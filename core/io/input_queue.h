#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/base/jobs.h"
#include "core/io/input.h"

namespace profconv {

// Opens inputs in order. While one is read, a job opens the next file and starts to decompress it.
class InputQueue {
 public:
  // `standard_input` is the file that "-" stands for.
  InputQueue(std::span<const std::string> paths, int standard_input)
      : paths_(paths), standard_input_(standard_input) {}

  std::optional<Input> next();

 private:
  void open_ahead(const std::string& path);

  std::span<const std::string> paths_;
  int standard_input_;
  std::optional<Input> ahead_;
  Job job_;  // Last, so that it ends before what it uses.
};

}  // namespace profconv
