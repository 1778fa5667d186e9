#pragma once

#include <span>
#include <vector>

#include "core/io/byte_writer.h"
#include "readers/pprof/code.h"

namespace profconv::pprof {

// The stack of one sample after another. A sample mostly has the outer frames of the one before, and then
// their bytes are the same too, and are not decoded again.
class SampleStack {
 public:
  explicit SampleStack(Code& code) : code_(code) {}

  // Takes a field of the next sample's locations.
  void add(const Fields<SampleField>& field) {
    field.type() == WireType::kBytes ? ids_.append(field.bytes().rest()) : ids_.varint(field.number());
  }
  // Call it after the last of those.
  void decode(const ByteReader& sample);

  bool is_too_deep() const;
  // Outermost first, without the frames that the profile drops.
  std::span<const LocationId> locations() const;

 private:
  Code& code_;
  ByteWriter ids_;
  ByteWriter spare_;
  std::string_view last_ids_;  // In `spare_`.
  std::vector<Code::Place> places_;
  std::vector<LocationId> locations_;
};

}  // namespace profconv::pprof
