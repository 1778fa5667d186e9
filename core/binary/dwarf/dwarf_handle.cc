#include "core/binary/dwarf/dwarf_handle.h"

#include <algorithm>
#include <bit>

namespace profconv {
namespace {

constexpr size_t kNamesIndex = 1;
constexpr size_t kFirstIndex = 2;

}  // namespace

DwarfHandle::DwarfHandle(const ElfImage& image) : image_(image) {
  fill_stand_in();
  elf_.reset(elf_memory(reinterpret_cast<char*>(&stand_in_), sizeof stand_in_));
  if (!elf_) return;
  // libdw passes over sections that are empty when it begins.
  for (const std::string_view section : kSections) point_at(section, "?");
  // libelf has read the headers in our byte order; libdw reads the sections in this one.
  elf64_getehdr(elf_.get())->e_ident[EI_DATA] = image.bytes()[EI_DATA];
  dwarf_.reset(dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr));
  for (const std::string_view section : kSections) point_at(section, "");
}

void DwarfHandle::point_at(std::string_view section, std::string_view bytes) {
  Elf_Scn* place =
      elf_getscn(elf_.get(), kFirstIndex + (std::ranges::find(kSections, section) - kSections.begin()));
  if (Elf_Data* data = (section.starts_with(".eh_") ? elf_rawdata : elf_getdata)(place, nullptr)) {
    data->d_buf = const_cast<char*>(bytes.data());
    data->d_size = bytes.size();
  }
}

void DwarfHandle::load(std::string_view section) {
  std::string_view bytes = image_.contents(section);
  // libdw trusts that the last string ends.
  if (section.ends_with("_str")) bytes = bytes.substr(0, bytes.rfind('\0') + 1);
  if (!bytes.empty()) point_at(section, bytes);
}

Dwarf_CFI* DwarfHandle::load_eh_frame(bool with_index) {
  point_at(".eh_frame", image_.contents(".eh_frame"));
  point_at(".eh_frame_hdr", with_index ? image_.section(".eh_frame_hdr")->stored : std::string_view());
  eh_frame_.reset(dwarf_getcfi_elf(elf_.get()));
  return eh_frame_.get();
}

void DwarfHandle::load_entries(const ElfImage* supplement) {
  for (const std::string_view section : kSections) {
    if (section.find("_frame") == std::string_view::npos && section != ".debug_line") load(section);
  }
  if (!dwarf_ || supplement == nullptr) return;
  supplement_ = std::make_unique<DwarfHandle>(*supplement);
  supplement_->load_entries(nullptr);
  dwarf_setalt(get(), supplement_->get());
}

void DwarfHandle::fill_stand_in() {
  stand_in_.header = {
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
                  std::endian::native == std::endian::big ? ELFDATA2MSB : ELFDATA2LSB, EV_CURRENT},
      .e_type = ET_DYN,
      .e_machine = image_.machine(),
      .e_version = EV_CURRENT,
      .e_shoff = offsetof(StandIn, sections),
      .e_ehsize = sizeof(Elf64_Ehdr),
      .e_shentsize = sizeof(Elf64_Shdr),
      .e_shnum = static_cast<Elf64_Half>(stand_in_.sections.size()),
      .e_shstrndx = kNamesIndex};
  stand_in_.sections[kNamesIndex] = {
      .sh_type = SHT_STRTAB, .sh_offset = offsetof(StandIn, names), .sh_size = stand_in_.names.size()};
  Elf64_Word name_at = 1;
  for (size_t i = 0; i < kSections.size(); ++i) {
    const ElfImage::Section* real = image_.section(kSections[i]);
    stand_in_.sections[kFirstIndex + i] = {.sh_name = name_at,
                                           .sh_type = SHT_PROGBITS,
                                           .sh_addr = real == nullptr ? 0 : real->address,
                                           .sh_size = 1};
    name_at += kSections[i].copy(&stand_in_.names[name_at], kSections[i].size()) + 1;
  }
}

}  // namespace profconv
