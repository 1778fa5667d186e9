#pragma once

#include <map>
#include <optional>

#include "core/binary/elf_image.h"
#include "core/io/byte_reader.h"

namespace profconv::unwind {

// The entries of an .eh_frame or .debug_frame section, with their instructions still encoded.
class FrameEntries {
 public:
  struct Function {
    uint64_t start;
    uint64_t end;
    uint8_t encoding;  // Of addresses.
    ByteReader common_instructions;
    ByteReader instructions;
  };

  FrameEntries(const ElfImage& image, std::string_view section);

  // The first function from `offset` on, which moves past it. Throws at an entry that is damaged or unusual.
  std::optional<Function> next(uint64_t& offset);
  uint64_t read_address(ByteReader& fields, uint8_t encoding) const;

 private:
  struct Common {
    uint8_t encoding;
    bool has_extra_data;
    ByteReader instructions;
  };

  const Common& common_at(uint64_t offset);
  ByteReader reader(const uint8_t* start, const uint8_t* end) const;

  const ElfImage& image_;
  std::string_view name_;
  std::string_view bytes_;
  uint64_t address_;
  std::map<uint64_t, Common> commons_;
};

}  // namespace profconv::unwind
