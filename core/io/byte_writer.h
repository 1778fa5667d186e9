#pragma once

#include <endian.h>

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

namespace profconv {

// Varints and bytes, in a buffer that is meant to be used again.
class ByteWriter {
 public:
  [[gnu::always_inline]] void varint(uint64_t value) {
    constexpr size_t kLongest = 12;
    char* const start = room(kLongest);
    char* at = start;
    for (; value >> 28 != 0; value >>= 7) *at++ = static_cast<char>(value | 0x80);
    // Ids vary in length unpredictably, so the last four bytes are encoded without a branch on that.
    const auto rest = static_cast<uint32_t>(value);
    const int more = (std::bit_width(rest | 1) - 1) / 7;
    const uint32_t word = htole32((rest & 0x7f) | (rest << 1 & 0x7f00) | (rest << 2 & 0x7f0000) |
                                  (rest << 3 & 0x7f000000) | 0x808080U >> (24 - 8 * more));
    std::memcpy(at, &word, sizeof word);
    size_ += at - start + more + 1;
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

  std::vector<char> buffer_;
  size_t size_ = 0;
};

}  // namespace profconv
