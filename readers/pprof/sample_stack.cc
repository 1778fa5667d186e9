#include "readers/pprof/sample_stack.h"

#include <algorithm>

#include "core/base/limits.h"

namespace profconv::pprof {
namespace {

bool ends_varint(char byte) { return (byte & 0x80) == 0; }

// In bytes, of whole varints.
size_t shared_end(std::string_view a, std::string_view b) {
  const size_t most = std::min(a.size(), b.size());
  size_t size = 0;
  while (size + 8 <= most && load<uint64_t>(a.end() - size - 8) == load<uint64_t>(b.end() - size - 8))
    size += 8;
  while (size < most && a.rbegin()[size] == b.rbegin()[size]) ++size;
  const auto starts_varint = [&](std::string_view ids) {
    return size == ids.size() || ends_varint(ids.rbegin()[size]);
  };
  while (size > 0 && !(starts_varint(a) && starts_varint(b))) --size;
  return size;
}

}  // namespace

void SampleStack::decode(const ByteReader& sample) {
  std::swap(ids_, spare_);
  const std::string_view ids = spare_.take();
  const size_t shared = shared_end(ids, last_ids_);
  const size_t kept =
      places_.size() - std::ranges::count_if(last_ids_.substr(0, last_ids_.size() - shared), ends_varint);
  last_ids_ = ids;
  places_.resize(kept);
  for (ByteReader fresh(ids, sample.name(), sample.offset()); fresh.remaining() > shared;) {
    places_.push_back(code_.place(fresh.varint(), sample));
  }
  std::reverse(places_.begin() + kept, places_.end());
  locations_.resize(places_.size());
  for (size_t at = kept; at < places_.size(); ++at) locations_[at] = places_[at].location;
}

bool SampleStack::is_too_deep() const {
  if (places_.size() * limits::kInlineDepth <= limits::kStackDepth) return false;
  size_t frames = 0;
  for (const Code::Place& place : places_) frames += place.depth;
  return frames > limits::kStackDepth;
}

// Dropped frames that nothing else calls stay, or no stack would be left.
std::span<const LocationId> SampleStack::locations() const {
  if (!code_.prunes()) return locations_;
  const auto is_kept = [](const Code::Place& place) { return place.pruning == Code::Pruning::kNone; };
  auto end = std::find_if_not(std::ranges::find_if(places_, is_kept), places_.end(), is_kept);
  if (end != places_.end() && end->pruning == Code::Pruning::kInside) ++end;
  return std::span(locations_).first(end - places_.begin());
}

}  // namespace profconv::pprof
