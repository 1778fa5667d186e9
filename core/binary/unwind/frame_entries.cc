#include "core/binary/unwind/frame_entries.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "core/base/error.h"

namespace profconv::unwind {
namespace {

constexpr uint8_t kFormatBits = 0x0f;

// Moves `offset` past the entry; none at the end.
std::optional<Dwarf_CFI_Entry> take_entry(const ElfImage& image, std::string_view name,
                                          std::string_view bytes, uint64_t& offset) {
  if (offset >= bytes.size()) return std::nullopt;
  Elf_Data data{.d_buf = const_cast<char*>(bytes.data()), .d_size = bytes.size()};
  const auto* identity = reinterpret_cast<const unsigned char*>(image.bytes().data());
  Dwarf_CFI_Entry entry;
  const int result = dwarf_next_cfi(identity, &data, name == ".eh_frame", offset, &offset, &entry);
  if (result < 0) throw Error("an entry of the unwind rules is damaged");
  return result == 0 ? std::optional(entry) : std::nullopt;
}

}  // namespace

FrameEntries::FrameEntries(const ElfImage& image, std::string_view section)
    : image_(image),
      name_(section),
      bytes_(image.contents(section)),
      address_(bytes_.empty() ? 0 : image.section(section)->address) {}

std::optional<FrameEntries::Function> FrameEntries::next(uint64_t& offset) {
  for (uint64_t at = offset; const auto entry = take_entry(image_, name_, bytes_, offset); at = offset) {
    if (dwarf_cfi_cie_p(&*entry)) {
      common_at(at);
      continue;
    }
    const Common& common = common_at(entry->fde.CIE_pointer);
    ByteReader fields = reader(entry->fde.start, entry->fde.end);
    const uint64_t base = (common.encoding & ~kFormatBits) == DW_EH_PE_pcrel ? address_ + fields.offset() : 0;
    const uint64_t start = base + read_address(fields, common.encoding);
    const uint64_t end = start + read_address(fields, common.encoding);
    if (common.has_extra_data) fields.skip(fields.varint());
    return Function{start, end, common.encoding, common.instructions, fields};
  }
  return std::nullopt;
}

uint64_t FrameEntries::read_address(ByteReader& fields, uint8_t encoding) const {
  if ((encoding & ~kFormatBits & ~DW_EH_PE_indirect) > DW_EH_PE_pcrel) fields.fail("an unusual encoding");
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

const FrameEntries::Common& FrameEntries::common_at(uint64_t offset) {
  if (const auto known = commons_.find(offset); known != commons_.end()) return known->second;
  uint64_t after = offset;
  const std::optional<Dwarf_CFI_Entry> entry = take_entry(image_, name_, bytes_, after);
  if (!entry || !dwarf_cfi_cie_p(&*entry)) throw Error("unwind rules refer to no common entry");
  const Dwarf_CIE& cie = entry->cie;
  const std::string_view letters = cie.augmentation;
  Common common{DW_EH_PE_absptr, letters.starts_with('z'),
                reader(cie.initial_instructions, cie.initial_instructions_end)};
  if (!letters.empty() && !common.has_extra_data) common.instructions.fail("an unusual augmentation");
  if (common.has_extra_data) {
    ByteReader fields = reader(cie.augmentation_data, cie.augmentation_data + cie.augmentation_data_size);
    for (const char letter : letters) {
      if (letter == 'R') common.encoding = fields.u8();
      if (letter == 'L') fields.skip(1);
      if (letter == 'P') read_address(fields, fields.u8());
    }
  }
  return commons_.emplace(offset, common).first->second;
}

ByteReader FrameEntries::reader(const uint8_t* start, const uint8_t* end) const {
  ByteReader section(bytes_, name_, 0, image_.swaps());
  section.skip(reinterpret_cast<const char*>(start) - bytes_.data());
  return section.sub(end - start);
}

}  // namespace profconv::unwind
