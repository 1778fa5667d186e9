#include "readers/perf/record_order.h"

#include <algorithm>

namespace profconv::perf {
namespace {

// Either bound covers the buffers of hundreds of CPUs at perf's default size.
constexpr size_t kWindowRecords = size_t{1} << 21;
constexpr size_t kWindowBufferBytes = size_t{512} << 20;
constexpr size_t kRecordsPerTurn = 4096;

bool is_earlier(const Record& a, const Record& b) { return a.time < b.time; }

// The input is a few long runs in order, one per CPU, so merging them beats a general sort.
void merge_runs(std::span<Record> records, size_t sorted) {
  std::vector<Record*> bounds = {records.data()};
  Record* const end = records.data() + records.size();
  for (Record* at = records.data() + (std::max<size_t>(sorted, 1) - 1); at != end; bounds.push_back(at)) {
    at = std::is_sorted_until(at, end, is_earlier);
  }
  for (size_t runs = bounds.size() - 1, width = 1; width < runs; width *= 2) {
    for (size_t first = 0; first + width < runs; first += 2 * width) {
      std::inplace_merge(bounds[first], bounds[first + width], bounds[std::min(first + 2 * width, runs)],
                         is_earlier);
    }
  }
}

}  // namespace

RecordOrder::RecordOrder(std::span<RecordStream> streams, const Attributes& attributes)
    : attributes_(attributes) {
  for (RecordStream& stream : streams) lanes_.push_back({&stream});
}

std::span<const Record> RecordOrder::next() {
  drop_given();
  while (!lanes_.empty()) {
    const auto lane = std::ranges::min_element(lanes_, {}, &Lane::last_time);
    try {
      if (!read_some(*lane)) lanes_.erase(lane);
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::kDamage) throw;
      damage_ = error;
      lanes_.erase(lane);
    }
    if (lanes_.empty()) break;

    const uint64_t safe_time = std::ranges::min(lanes_, {}, &Lane::safe_time).safe_time;
    if (safe_time <= given_time_ && !is_window_full()) continue;
    sort_window();
    given_time_ = std::max(given_time_, safe_time);
    if (is_window_full()) given_time_ = std::max(given_time_, window_[window_.size() / 2].time);
    given_ = std::ranges::upper_bound(window_, given_time_, {}, &Record::time) - window_.begin();
    if (given_ > 0) return {window_.data(), given_};
  }
  sort_window();
  given_ = window_.size();
  if (given_ == 0 && damage_) throw Error(*damage_);
  return window_;
}

// Reads up to a round marker, or one turn's worth. False at the end of the stream.
bool RecordOrder::read_some(Lane& lane) {
  Record record;
  for (size_t count = 0; count < kRecordsPerTurn; ++count) {
    if (!lane.stream->next(record)) return false;
    if (record.type != kFinishedRound) {
      add(lane, record);
    } else if (std::ranges::none_of(attributes_.all(), &Attribute::writes_backward)) {
      // With --overwrite, each buffer runs backwards and markers promise nothing.
      lane.safe_time = std::exchange(lane.latest_of_last_round, lane.latest_time);
      break;
    }
  }
  return true;
}

void RecordOrder::add(Lane& lane, Record record) {
  // A record without a time stays behind the one before it.
  record.time = lane.last_time = attributes_.time_of(record, lane.last_time);
  lane.latest_time = std::max(lane.latest_time, record.time);
  window_.push_back(record);

  const void* bytes = lane.stream->buffer();
  if (bytes == nullptr) return;
  if (buffers_.empty() || buffers_.back().bytes.get() != bytes)
    buffers_.push_back({lane.stream->keep_alive()});
  buffers_.back().latest_time = std::max(buffers_.back().latest_time, record.time);
  buffers_.back().used += record.body_size;
  buffered_bytes_ += record.body_size;
}

void RecordOrder::sort_window() {
  merge_runs(window_, sorted_);
  sorted_ = window_.size();
}

void RecordOrder::drop_given() {
  if (given_ == 0) return;
  window_.erase(window_.begin(), window_.begin() + given_);
  sorted_ -= std::exchange(given_, 0);
  // Everything up to given_time_ has been given out, late records too.
  std::erase_if(buffers_, [&](const Buffer& buffer) {
    if (buffer.latest_time > given_time_) return false;
    buffered_bytes_ -= buffer.used;
    return true;
  });
}

bool RecordOrder::is_window_full() const {
  return window_.size() >= kWindowRecords || (buffered_bytes_ >= kWindowBufferBytes && !window_.empty());
}

}  // namespace profconv::perf
