#include "readers/pprof/sample_stack.h"

#include <algorithm>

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
  for (const char byte : last_ids_.substr(0, last_ids_.size() - shared)) {
    if (!ends_varint(byte)) continue;
    frame_count_ -= places_.back().depth;
    places_.pop_back();
  }
  last_ids_ = ids;
  const size_t kept = places_.size();
  for (ByteReader fresh(ids, sample.name(), sample.offset()); fresh.remaining() > shared;) {
    frame_count_ += places_.emplace_back(code_.place(fresh.varint(), sample)).depth;
  }
  std::reverse(places_.begin() + kept, places_.end());
  locations_.resize(kept);
  for (const Code::Place& place : std::span(places_).subspan(kept)) locations_.push_back(place.location);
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
