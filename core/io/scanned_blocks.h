#pragma once

#include <deque>
#include <exception>
#include <memory>

#include "core/base/error.h"
#include "core/base/jobs.h"
#include "core/io/line_reader.h"

namespace profconv {

// The lines of an input in blocks, in order. Jobs call Block::scan(text) ahead, for the work that needs no
// table. Block::kBytes of text should scan into what a core's cache holds.
template <class Block>
class ScannedBlocks {
 public:
  explicit ScannedBlocks(Input& input) : input_(input) {}

  // Null at the end. Valid until the next call.
  const Block* next() {
    try {
      if (!failure_) scan_ahead();
    } catch (const Error&) {
      failure_ = std::current_exception();
    }
    if (ahead_.empty()) {
      if (failure_) std::rethrow_exception(failure_);
      return nullptr;
    }
    current_ = std::move(ahead_.front());
    ahead_.pop_front();
    current_->job.wait();
    return &current_->block;
  }

 private:
  static constexpr size_t kBlocksPerThread = 2;

  struct Slot {
    Block block;
    std::shared_ptr<const void> text_owner;
    Job job;  // Last, so that it ends before what it uses.
  };

  void scan_ahead() {
    while (ahead_.size() < kBlocksPerThread * thread_count()) {
      const std::string_view text = take_whole_lines(input_, Block::kBytes);
      if (text.empty()) return;
      Slot& slot = *ahead_.emplace_back(current_ ? std::move(current_) : std::make_unique<Slot>());
      slot.text_owner = input_.keep_alive();
      slot.job = Job([&slot, text] { slot.block.scan(text); });
    }
  }

  Input& input_;
  std::deque<std::unique_ptr<Slot>> ahead_;
  std::unique_ptr<Slot> current_;
  std::exception_ptr failure_;  // Waits for the blocks before it, which can be salvaged.
};

}  // namespace profconv
