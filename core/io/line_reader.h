#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/base/diagnostics.h"
#include "core/io/input.h"

namespace profconv {

// Takes the first line off `text`, without its line end and trailing blanks.
inline std::string_view take_line(std::string_view& text) {
  const size_t end = std::min(text.find('\n'), text.size());
  std::string_view line = text.substr(0, end);
  text.remove_prefix(std::min(end + 1, text.size()));
  while (!line.empty() && (line.back() == ' ' || line.back() == '\r' || line.back() == '\t'))
    line.remove_suffix(1);
  return line;
}

// Throws if `text`, which is some of `input`, has lines that end as on the classic Mac OS.
void refuse_carriage_returns(const Input& input, std::string_view text);

// Moves past about `size` bytes of whole lines and returns them; empty at the end. See Input::peek() for how
// long they last.
std::string_view take_whole_lines(Input& input, size_t size);

// Counts the lines that a text reader cannot use.
class StrayLines {
 public:
  void add(uint64_t line_number, uint64_t count = 1) {
    if (count_ == 0) first_ = line_number;
    count_ += count;
  }
  uint64_t count() const { return count_; }
  // One warning, with the count and the first one's number.
  void report(Diagnostics& diagnostics, std::string_view input_name) const;

 private:
  uint64_t count_ = 0;
  uint64_t first_ = 0;
};

// How far a text reader has come.
class LineCount {
 public:
  explicit LineCount(const Input& input) : name_(input.name()) {}

  void advance() { ++number_; }
  uint64_t number() const { return number_; }
  // Throws an Error of kind kDamage, at the current line.
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  std::string_view name_;
  uint64_t number_ = 0;
};

// The lines of an input, as take_line() gives them.
class LineReader : public LineCount {
 public:
  explicit LineReader(Input& input) : LineCount(input), input_(input) {}

  // Valid until the next call.
  std::optional<std::string_view> next() {
    if (block_.empty()) {
      block_ = take_whole_lines(input_, kBlockBytes);
      if (block_.empty()) return std::nullopt;
    }
    advance();
    return take_line(block_);
  }

 private:
  static constexpr size_t kBlockBytes = size_t{256} << 10;
  Input& input_;
  std::string_view block_;
};

}  // namespace profconv
