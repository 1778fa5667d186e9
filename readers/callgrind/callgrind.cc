// The callgrind format, with its subset cachegrind and the dialects of Xdebug, pprof and Python's converters.

#include <utility>

#include "core/base/error.h"
#include "core/callgrind/dialect.h"
#include "core/io/line_reader.h"
#include "core/pipeline/format.h"
#include "readers/callgrind/compression.h"
#include "readers/callgrind/graph.h"
#include "readers/callgrind/header.h"
#include "readers/callgrind/recognize.h"
#include "readers/callgrind/words.h"

namespace profconv {
namespace callgrind {
namespace {

class Reader {
 public:
  explicit Reader(Source& source)
      : source_(source),
        profile_(source.profile()),
        lines_(source.input()),
        graph_(source, header_.events()) {}

  void read() {
    try {
      while (const auto line = lines_.next()) {
        if (!read_line(*line)) strays_.add(lines_.number());
      }
      if (call_) lines_.fail("the file ends between a call and its cost");
      header_.finish();
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::kDamage) graph_.finish();
      throw;
    }
    graph_.finish();
    strays_.report(source_.diagnostics(), source_.input().name());
  }

 private:
  struct PendingCall {
    Position target;
    int64_t count;
  };

  [[gnu::hot, gnu::noinline]] bool read_line(std::string_view line) {
    skip_blanks(line);
    // Xdebug puts a line of "=" between the runs that it appends to one file.
    if (line.empty() || line.front() == '#' || line.starts_with("====")) return true;
    const char first = line.front();
    if (is_digit(first) || first == '+' || first == '-' || first == '*') {
      if (read_costs(line)) return true;
      if (call_) lines_.fail("a call's cost line is malformed");
      return false;
    }
    size_t end = 0;
    while (end < line.size() && line[end] != '=' && line[end] != ':') ++end;
    if (end == line.size()) return false;
    const std::string_view key = line.substr(0, end);
    std::string_view value = line.substr(end + 1);
    skip_blanks(value);
    return line[end] == '=' ? read_specification(key, value) : read_header_line(key, value);
  }

  bool read_header_line(std::string_view key, std::string_view value) {
    graph_.flush_self();
    if (key == "positions") {
      if (!positions_.set(value)) lines_.fail("positions must be some of instr, bb and line");
      return true;
    }
    const bool is_known = header_.read(key, value);
    graph_.set_thread(header_.thread());
    return is_known;
  }

  bool read_specification(std::string_view key, std::string_view value) {
    if (key == "calls" || key == "rcalls") {
      read_call(value);
    } else if (key == "cfn") {
      callee_name_ = function_names_.read(value);
    } else if (key == "cfi" || key == "cfl") {
      callee_file_ = file_names_.read(value);
    } else if (key == "cob") {
      callee_object_ = object_names_.read(value);
    } else if (key == "fn") {
      begin_function(function_names_.read(value));
    } else if (key == "fi" || key == "fe") {
      file_ = file_names_.read(value);
    } else if (key == "fl") {
      function_file_ = file_ = file_names_.read(value);
    } else if (key == "ob") {
      object_ = object_names_.read(value);
    } else if (key == "jfi") {
      file_names_.read(value);
    } else if (key == "jfn" || key == "frfn") {
      function_names_.read(value);
    } else if (key == "jump" || key == "jcnd") {
      if (!std::exchange(has_jumps_, true) && source_.needs().lines) {
        source_.diagnostics().note("the counts of jumps are left out");
      }
    } else {
      return false;
    }
    return true;
  }

  // Python's converters give a function's file with fi= and never use fl=.
  void begin_function(StringId name) {
    if (call_) lines_.fail("a call has no cost line");
    file_ = function_file_.value_or(file_);
    function_ = graph_.function(object_, file_, name);
    graph_.define(function_);
    is_in_root_ = header_.is_sampled() && file_ == StringId::kEmpty && profile_.text(name) == kRootName;
    callee_file_.reset();
    callee_object_.reset();
  }

  void read_call(std::string_view text) {
    if (call_) lines_.fail("a call has no cost line");
    uint64_t count = 0;
    PositionColumns::Numbers target = numbers_;
    if (!take_number(text, count) || count > INT64_MAX || (!text.empty() && !positions_.take(text, target))) {
      lines_.fail("a call's count or target is malformed");
    }
    // Without a new cfn=, it is a further call of the same function.
    if (callee_name_) {
      callee_ =
          graph_.function(callee_object_.value_or(object_), callee_file_.value_or(file_), *callee_name_);
      if (!header_.is_strict() && !callee_object_) graph_.mark_guessed(callee_, !callee_file_);
    }
    callee_name_.reset();
    callee_file_.reset();
    callee_object_.reset();
    call_ = {positions_.position(callee_, profile_.function(callee_).file, target),
             header_.is_sampled() ? 0 : static_cast<int64_t>(count)};
  }

  bool read_costs(std::string_view text) {
    PositionColumns::Numbers numbers = numbers_;
    if (!positions_.take(text, numbers)) return false;
    const size_t column_count = header_.events().column_count();
    costs_.clear();
    while (!text.empty()) {
      uint64_t cost = 0;
      // Cachegrind once wrote a dot for no cost.
      const bool is_cost = text.front() == '.' ? take_word(text).size() == 1 : take_number(text, cost);
      if (!is_cost && !text.empty() && is_digit(text.front()) && column_count > 0) {
        lines_.fail("a cost is not a whole number that fits 63 bits");
      }
      if (!is_cost || column_count == 0) return false;
      if (costs_.size() == column_count) lines_.fail("the line has more costs than there are events");
      costs_.push_back(static_cast<int64_t>(cost));
    }
    numbers_ = numbers;
    const Position position = positions_.position(function_, file_, numbers);
    if (!call_) {
      header_.count(costs_);
      graph_.add_self(position, costs_);
    } else if (!is_in_root_) {
      graph_.add_call(position, call_->target, call_->count, costs_);
    }
    call_.reset();
    return true;
  }

  Source& source_;
  Profile& profile_;
  LineReader lines_;
  StrayLines strays_;
  Header header_{source_, lines_};
  GraphBuilder graph_;
  NameTable object_names_{profile_, lines_, true};  // Old Valgrinds gave anonymous code an empty one.
  NameTable file_names_{profile_, lines_};
  NameTable function_names_{profile_, lines_};
  PositionColumns positions_;

  StringId object_{};
  std::optional<StringId> function_file_;
  StringId file_{};  // Differs from the function's inside inlined code.
  FunctionId function_{};
  bool is_in_root_ = false;
  bool has_jumps_ = false;
  PositionColumns::Numbers numbers_{};
  std::vector<int64_t> costs_;

  std::optional<StringId> callee_name_;
  std::optional<StringId> callee_file_;
  std::optional<StringId> callee_object_;
  FunctionId callee_{};
  std::optional<PendingCall> call_;
};

}  // namespace
}  // namespace callgrind

extern const Format kCallgrindFormat = {
    .name = "callgrind",
    .summary = "callgrind and cachegrind files, from Valgrind, Xdebug and others",
    .recognizes = callgrind::recognizes,
    .read = [](Source& source) { callgrind::Reader(source).read(); },
};

}  // namespace profconv
