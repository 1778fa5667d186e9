#include "core/io/byte_reader.h"

#include <fmt/core.h>

#include "core/base/error.h"

namespace profconv {

std::string_view ByteReader::c_string() {
  const size_t length = rest().find('\0');
  if (length == std::string_view::npos) fail("a string has no end");
  return bytes(length + 1).substr(0, length);
}

void ByteReader::fail(std::string_view problem) const {
  throw Error::damage(fmt::format("{}: offset {}: {}", name_, offset(), problem));
}

void ByteReader::fail_short(uint64_t wanted) const {
  fail(fmt::format("cut short: {} bytes are needed and {} are there", wanted, remaining()));
}

}  // namespace profconv
