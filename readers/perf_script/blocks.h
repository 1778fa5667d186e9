#pragma once

#include <cstdint>
#include <deque>
#include <exception>
#include <memory>
#include <string_view>
#include <vector>

#include "core/base/jobs.h"
#include "core/io/input.h"
#include "readers/perf_script/syntax.h"

namespace profconv::perf_script {

// A 128-bit hash, which stands for a line's text: the thread that assigns ids need not read a line again.
struct Fingerprint {
  uint64_t low = 0;
  uint64_t high = 0;

  static Fingerprint of(std::string_view text);
  bool operator==(const Fingerprint&) const = default;
};

struct Line {
  enum class Kind : uint8_t { kBlank, kComment, kOtherRecord, kHeader, kOther };

  Kind kind;
  std::string_view text;
  Fingerprint fingerprint = {};  // Of the text; for a header, of the frame in it.
};

// Whole lines, with all the work done on them that needs no table.
struct Block {
  std::vector<Line> lines;
  std::vector<Header> headers;  // One for each line of that kind.

  void scan(std::string_view text);
};

// The blocks of an input in order, scanned ahead on other threads.
class Blocks {
 public:
  explicit Blocks(Input& input) : input_(input) {}

  // Null at the end. Valid until the next call.
  const Block* next();

 private:
  struct Slot {
    Block block;
    std::shared_ptr<const void> text_owner;
    Job job;  // Last, so that it ends before what it uses.
  };
  void scan_ahead();

  Input& input_;
  std::deque<std::unique_ptr<Slot>> ahead_;
  std::unique_ptr<Slot> current_;
  std::exception_ptr failure_;  // Waits for the blocks before it, which can be salvaged.
};

}  // namespace profconv::perf_script
