#pragma once

#include <endian.h>

#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

namespace profconv {

template <class Integer>
Integer byte_swapped(Integer value) {
  if constexpr (sizeof value == 8) return static_cast<Integer>(__builtin_bswap64(value));
  if constexpr (sizeof value == 4) return static_cast<Integer>(__builtin_bswap32(value));
  if constexpr (sizeof value == 2) return static_cast<Integer>(__builtin_bswap16(value));
  return value;
}

// An integer at any alignment, from bytes whose bounds the caller has checked.
template <class Integer>
Integer load(const char* bytes, bool swap = false) {
  Integer value;
  std::memcpy(&value, bytes, sizeof value);
  return swap ? byte_swapped(value) : value;
}

// Reads binary data with every access checked. Failures name the input and the offset.
class ByteReader {
 public:
  // `offset` is where `bytes` lie in the input called `name`; `swap` says that its byte order is not ours.
  ByteReader(std::string_view bytes, std::string_view name, uint64_t offset = 0, bool swap = false)
      : at_(bytes.data()),
        end_(at_ + bytes.size()),
        end_offset_(offset + bytes.size()),
        name_(name),
        swap_(swap) {}

  template <class Integer>
  Integer read() {
    return load<Integer>(bytes(sizeof(Integer)).data(), swap_);
  }
  uint8_t u8() { return read<uint8_t>(); }
  uint16_t u16() { return read<uint16_t>(); }
  uint32_t u32() { return read<uint32_t>(); }
  uint64_t u64() { return read<uint64_t>(); }

  [[gnu::always_inline]] uint64_t varint() {
    // Ids vary in length unpredictably, so up to four bytes are decoded without a branch on that.
    const uint32_t word = remaining() >= 4 ? le32toh(load<uint32_t>(at_)) : UINT32_MAX;
    const uint32_t ends = ~word & 0x80808080;
    if (ends == 0) return long_varint();
    at_ += __builtin_ctz(ends) / 8 + 1;
    const uint32_t own = word & (ends ^ (ends - 1));
    return (own & 0x7f) | (own >> 1 & 0x3f80) | (own >> 2 & 0x1fc000) | (own >> 3 & 0xfe00000);
  }

  std::string_view bytes(uint64_t size) {
    if (size > remaining()) [[unlikely]] {
      fail_short(size);
    }
    at_ += size;
    return {at_ - size, size};
  }
  // `count` items of `item_size` bytes, where the product may overflow.
  std::string_view array(uint64_t count, uint64_t item_size) {
    uint64_t size = 0;
    return bytes(__builtin_mul_overflow(count, item_size, &size) ? UINT64_MAX : size);
  }
  void skip(uint64_t size) { bytes(size); }
  // A reader of the next `size` bytes.
  ByteReader sub(uint64_t size) {
    const uint64_t start = offset();
    return {bytes(size), name_, start, swap_};
  }
  // The text in a NUL-padded field.
  std::string_view padded_text(uint64_t size) {
    const std::string_view field = bytes(size);
    return field.substr(0, field.find('\0'));
  }
  std::string_view c_string();

  std::string_view rest() const { return {at_, remaining()}; }
  size_t remaining() const { return end_ - at_; }
  bool at_end() const { return at_ == end_; }
  uint64_t offset() const { return end_offset_ - remaining(); }
  std::string_view name() const { return name_; }
  bool swaps() const { return swap_; }

  // Throws an Error of kind kDamage.
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  uint64_t long_varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint8_t byte = u8();
      value |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
    fail("a number is too long");
  }
  [[noreturn]] void fail_short(uint64_t wanted) const;

  const char* at_;
  const char* end_;
  uint64_t end_offset_;
  std::string_view name_;
  bool swap_;
};

}  // namespace profconv
