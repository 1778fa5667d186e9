#pragma once

#include <google/protobuf/io/coded_stream.h>

#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

#include "core/pprof/fields.h"

namespace profconv::pprof {

// Protobuf's encoding of numbers and byte strings, in a buffer that is meant to be used again.
class Encoder {
 public:
  void varint(uint64_t value) {
    constexpr size_t kLongest = 10;
    uint8_t* at = room(kLongest);
    size_ += google::protobuf::io::CodedOutputStream::WriteVarint64ToArray(value, at) - at;
  }
  void append(std::string_view encoded) {
    if (encoded.empty()) return;
    std::memcpy(room(encoded.size()), encoded.data(), encoded.size());
    size_ += encoded.size();
  }
  // Empties the buffer. The view lasts until the next change.
  std::string_view take() { return {reinterpret_cast<const char*>(buffer_.data()), std::exchange(size_, 0)}; }

 private:
  uint8_t* room(size_t size) {
    if (buffer_.size() - size_ < size) [[unlikely]] {
      buffer_.resize(2 * (size_ + size));
    }
    return buffer_.data() + size_;
  }

  std::vector<uint8_t> buffer_;
  size_t size_ = 0;
};

template <class Field>
class Message : public Encoder {
 public:
  // Leaves out a zero, which is what an absent field means.
  void number(Field field, uint64_t value) {
    if (value != 0) explicit_number(field, value);
  }
  void explicit_number(Field field, uint64_t value) {
    key(field, WireType::kVarint);
    varint(value);
  }
  void bytes(Field field, std::string_view value) {
    key(field, WireType::kBytes);
    varint(value.size());
    append(value);
  }

 private:
  void key(Field field, WireType type) {
    varint(static_cast<uint32_t>(field) << 3 | static_cast<uint32_t>(type));
  }
};

}  // namespace profconv::pprof
