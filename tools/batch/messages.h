#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "core/base/diagnostics.h"

namespace profconv {

// Prints the notes and warnings of a batch's files, without saying the same for each of them.
class BatchMessages {
 public:
  explicit BatchMessages(Diagnostics::Level level) : shows_all_(level == Diagnostics::Level::kVerbose) {}

  void print(const std::string& input, Diagnostics& said);
  // Counts what print() has left out.
  void print_repeats() const;

 private:
  struct Kind {
    std::string first_unshown;
    int64_t shown = 0;
    int64_t unshown = 0;
  };

  bool shows_all_;
  std::map<std::string, Kind> kinds_;
};

}  // namespace profconv
