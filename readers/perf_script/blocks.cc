#include "readers/perf_script/blocks.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/base/error.h"
#include "core/io/line_reader.h"

namespace profconv::perf_script {
namespace {

// Small enough for a block's lines to stay in a core's cache.
constexpr size_t kBlockBytes = size_t{512} << 10;
constexpr size_t kBlocksPerThread = 2;

}  // namespace

Fingerprint Fingerprint::of(std::string_view text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return {hash.low64, hash.high64};
}

void Block::scan(std::string_view text) {
  lines.clear();
  headers.clear();
  while (!text.empty()) {
    Line& line = lines.emplace_back(Line{Line::Kind::kOther, take_line(text)});
    // Nearly all lines are frames, and perf starts only those with a tab.
    if (line.text.starts_with('\t')) {
      line.fingerprint = Fingerprint::of(line.text);
    } else if (line.text.empty()) {
      line.kind = Line::Kind::kBlank;
    } else if (trimmed(line.text).starts_with('#')) {
      line.kind = Line::Kind::kComment;
    } else if (line.text.starts_with("PERF_RECORD_") ||
               line.text.find(": PERF_RECORD_") != std::string::npos) {
      line.kind = Line::Kind::kOtherRecord;
    } else if (const auto header = parse_header(line.text)) {
      line.kind = Line::Kind::kHeader;
      if (!header->frame.empty()) line.fingerprint = Fingerprint::of(header->frame);
      headers.push_back(*header);
    } else {
      line.fingerprint = Fingerprint::of(line.text);
    }
  }
}

void Blocks::scan_ahead() {
  while (ahead_.size() < kBlocksPerThread * thread_count()) {
    const std::string_view text = take_whole_lines(input_, kBlockBytes);
    if (text.empty()) return;
    Slot& slot = *ahead_.emplace_back(current_ ? std::move(current_) : std::make_unique<Slot>());
    slot.text_owner = input_.keep_alive();
    slot.job = Job([&slot, text] { slot.block.scan(text); });
  }
}

const Block* Blocks::next() {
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

}  // namespace profconv::perf_script
