#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace profconv {

// Varints and bytes, in a buffer that is meant to be used again.
class ByteWriter {
 public:
  void varint(uint64_t value) {
    constexpr size_t kLongest = 10;
    char* const start = room(kLongest);
    char* at = start;
    for (; value >= 0x80; value >>= 7) *at++ = static_cast<char>(value | 0x80);
    *at++ = static_cast<char>(value);
    size_ += at - start;
  }
  void append(std::string_view bytes) { size_ += bytes.copy(room(bytes.size()), bytes.size()); }

  size_t size() const { return size_; }
  // Empties the buffer. The view lasts until the next change.
  std::string_view take() { return {buffer_.data(), std::exchange(size_, 0)}; }

 private:
  char* room(size_t size) {
    if (buffer_.size() - size_ < size) [[unlikely]] {
      buffer_.resize(2 * (size_ + size));
    }
    return buffer_.data() + size_;
  }

  std::string buffer_;
  size_t size_ = 0;
};

}  // namespace profconv
