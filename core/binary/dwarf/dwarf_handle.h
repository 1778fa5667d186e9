#pragma once

#include <elf.h>
#include <elfutils/libdw.h>

#include <array>
#include <memory>

#include "core/binary/elf_image.h"

namespace profconv {

// libdw over the debug sections of an image, for one thread at a time.
//
// Given the file itself, libdw would inflate every section with zlib, once per handle, and open the paths
// that it finds in it. So it gets a small stand-in whose sections point at the bytes that the image shares
// out.
class DwarfHandle {
 public:
  // Every section is empty until it is loaded.
  explicit DwarfHandle(const ElfImage& image);
  DwarfHandle(const DwarfHandle&) = delete;
  DwarfHandle& operator=(const DwarfHandle&) = delete;

  // Null if the sections are unusable, which all of libdw's functions accept.
  Dwarf* get() const { return dwarf_.get(); }
  // Such as ".debug_frame". Inflates it if need be.
  void load(std::string_view section);
  // Loads what entries need, but no line tables. `supplement` is the dwz file, if any.
  void load_entries(const ElfImage* supplement);
  // The rules of .eh_frame; null if there are none. Call it once.
  Dwarf_CFI* load_eh_frame(bool with_index);

 private:
  // libdw finds the index only if it comes before the rules.
  static constexpr std::array<std::string_view, 13> kSections = {
      ".eh_frame_hdr",   ".eh_frame",          ".debug_frame",    ".debug_line", ".debug_info",
      ".debug_abbrev",   ".debug_str",         ".debug_line_str", ".debug_addr", ".debug_ranges",
      ".debug_rnglists", ".debug_str_offsets", ".debug_aranges"};
  struct StandIn {
    Elf64_Ehdr header;
    std::array<Elf64_Shdr, kSections.size() + 2> sections;
    std::array<char, 256> names;
  };
  void fill_stand_in();
  void point_at(std::string_view section, std::string_view bytes);

  const ElfImage& image_;
  StandIn stand_in_{};
  std::unique_ptr<DwarfHandle> supplement_;
  std::unique_ptr<Elf, decltype(&elf_end)> elf_{nullptr, elf_end};
  std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf_{nullptr, dwarf_end};
  std::unique_ptr<Dwarf_CFI, decltype(&dwarf_cfi_end)> eh_frame_{nullptr, dwarf_cfi_end};
};

}  // namespace profconv
