#pragma once

#define PACKAGE "profconv"  // bfd.h insists on being part of a package.
#include <bfd.h>

#include <mutex>
#include <vector>

#include "core/binary/elf_image.h"

namespace profconv {

// An image as libbfd sees it. libbfd is not thread-safe, so only one of these exists at a time.
class BfdFile {
 public:
  explicit BfdFile(const ElfImage& image);
  BfdFile(const BfdFile&) = delete;
  BfdFile& operator=(const BfdFile&) = delete;
  ~BfdFile();

  // Null if libbfd rejects the file; the lists below are then empty.
  bfd* get() const { return file_; }
  std::vector<asymbol*> symbols() const;
  std::vector<asymbol*> dynamic_symbols() const;

  // The start of libbfd's record of an ELF symbol. Its interface gives no way to the size.
  struct ElfSymbol {
    asymbol symbol;
    bfd_vma value;
    bfd_vma size;
    unsigned long name;
    unsigned char info;
    unsigned char other;
  };
  static const ElfSymbol& details(const asymbol* symbol) {
    return *reinterpret_cast<const ElfSymbol*>(symbol);
  }

 private:
  bfd* open_as(const char* target);
  file_ptr read(char* buffer, uint64_t size, uint64_t offset) const;

  std::unique_lock<std::mutex> lock_;
  const ElfImage& image_;
  std::vector<uint64_t> foreign_types_;  // Where the types of processor-specific sections lie.
  bfd* file_ = nullptr;
};

}  // namespace profconv
