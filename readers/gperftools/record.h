#pragma once

#include <optional>
#include <string_view>

#include "core/io/byte_reader.h"

namespace profconv::gperftools {

// The file is made of the recorded machine's words, and begins: 0, 3, variant, period in microseconds, 0.
struct Words {
  static constexpr size_t kHeaderCount = 5;

  size_t size;
  bool swap;

  uint64_t at(std::string_view words, size_t index) const {
    const char* bytes = words.data() + index * size;
    return size == sizeof(uint64_t) ? load<uint64_t>(bytes, swap) : load<uint32_t>(bytes, swap);
  }
  uint64_t take(ByteReader& reader) const { return at(reader.bytes(size), 0); }

  static std::optional<Words> of(std::string_view head) {
    for (const Words words : {Words{8, false}, Words{8, true}, Words{4, false}, Words{4, true}}) {
      if (head.size() >= 2 * words.size && words.at(head, 0) == 0 && words.at(head, 1) == 3) return words;
    }
    return std::nullopt;
  }
};

struct Record {
  uint64_t count;
  std::string_view addresses;
  Words words;

  size_t depth() const { return addresses.size() / words.size; }
  // Innermost first.
  uint64_t operator[](size_t index) const { return words.at(addresses, index); }
};

}  // namespace profconv::gperftools
