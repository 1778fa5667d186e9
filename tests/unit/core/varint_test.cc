#include <gtest/gtest.h>

#include "core/io/byte_reader.h"
#include "core/io/byte_writer.h"

namespace profconv {
namespace {

TEST(Varint, AgreesWithTheDefinitionAtEveryLength) {
  for (int bits = 0; bits <= 64; ++bits) {
    const uint64_t power = bits == 64 ? 0 : uint64_t{1} << bits;
    for (const uint64_t value : {power - 1, power, power + power / 3}) {
      std::string expected;
      uint64_t rest = value;
      for (; rest > 127; rest /= 128) expected += static_cast<char>(rest % 128 + 128);
      expected += static_cast<char>(rest);

      ByteWriter writer;
      writer.varint(value);
      EXPECT_EQ(writer.take(), expected);
      for (const std::string& bytes : {expected, expected + "\xff\x01\x02\x03"}) {
        ByteReader reader(bytes, "test");
        EXPECT_EQ(reader.varint(), value);
        EXPECT_EQ(reader.offset(), expected.size());
      }
    }
  }
}

}  // namespace
}  // namespace profconv
