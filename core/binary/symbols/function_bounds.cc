#include "core/binary/symbols/function_bounds.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <map>

#include "core/base/error.h"
#include "core/io/byte_reader.h"

namespace profconv {
namespace {

constexpr uint8_t kFormatBits = 0x0f;

class Entries {
 public:
  Entries(const ElfImage& image, const ElfImage::Section& section) : image_(image), section_(section) {}

  void read(std::vector<RangeMap::Range>& functions) {
    Elf_Data data{.d_buf = const_cast<char*>(section_.stored.data()), .d_size = section_.stored.size()};
    const auto* identity = reinterpret_cast<const unsigned char*>(image_.bytes().data());
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off at = 0, next = 0; dwarf_next_cfi(identity, &data, true, at, &next, &entry) == 0;
         at = next) {
      if (dwarf_cfi_cie_p(&entry)) {
        encodings_[at] = encoding_of(entry.cie);
        continue;
      }
      const uint8_t encoding = encodings_[entry.fde.CIE_pointer];
      ByteReader fields = reader(entry.fde.start, entry.fde.end - entry.fde.start);
      const uint64_t base =
          (encoding & ~kFormatBits) == DW_EH_PE_pcrel ? section_.address + fields.offset() : 0;
      const uint64_t start = base + number(fields, encoding);
      functions.push_back({start, start + number(fields, encoding), start});
    }
  }

 private:
  ByteReader reader(const uint8_t* start, size_t size) const {
    const auto* bytes = reinterpret_cast<const char*>(start);
    return {
        {bytes, size}, ".eh_frame", static_cast<uint64_t>(bytes - section_.stored.data()), image_.swaps()};
  }

  uint64_t number(ByteReader& fields, uint8_t encoding) const {
    switch (encoding & kFormatBits) {
      case DW_EH_PE_absptr:
        return image_.is_64_bit() ? fields.u64() : fields.u32();
      case DW_EH_PE_udata4:
        return fields.u32();
      case DW_EH_PE_sdata4:
        return fields.read<int32_t>();
      case DW_EH_PE_udata8:
      case DW_EH_PE_sdata8:
        return fields.u64();
      default:
        fields.fail("an unusual encoding");
    }
  }

  // How the functions that share this entry give their addresses.
  uint8_t encoding_of(const Dwarf_CIE& common) const {
    if (common.augmentation[0] != 'z') return DW_EH_PE_absptr;
    ByteReader fields = reader(common.augmentation_data, common.augmentation_data_size);
    for (const char letter : std::string_view(common.augmentation)) {
      if (letter == 'R') return fields.u8();
      if (letter == 'L') fields.skip(1);
      if (letter == 'P') number(fields, fields.u8());
    }
    return DW_EH_PE_absptr;
  }

  const ElfImage& image_;
  const ElfImage::Section& section_;
  std::map<Dwarf_Off, uint8_t> encodings_;
};

}  // namespace

RangeMap read_function_bounds(const ElfImage& image) {
  std::vector<RangeMap::Range> functions;
  try {
    if (const ElfImage::Section* section = image.section(".eh_frame"))
      Entries(image, *section).read(functions);
  } catch (const Error&) {
    // The code after a damaged entry counts as unbounded.
  }
  return RangeMap(std::move(functions));
}

}  // namespace profconv
