#include "core/binary/names/namer.h"

#include <elf.h>

namespace profconv {

FoundNamer find_namer(const WantedBinary& wanted) {
  const Module& module = wanted.module;
  if (module.is_kernel()) return find_kernel_namer(wanted);
  if (module.is_jit()) return find_jit_namer(wanted);
  const FoundBinary found = find_binary(wanted);
  if (!found.binary) return {nullptr, found.absence};
  // Profiles without a real mapping give link-time addresses. In a movable binary, stray small numbers would
  // pass for those, so they count only where the profile maps nothing.
  const bool is_fixed = found.binary->elf().type() == ET_EXEC;
  if (wanted.is_unmapped && !is_fixed && wanted.has_mapped_company) return {nullptr, Absence::kNotAFile};
  const bool has_addresses = wanted.is_unmapped || (is_fixed && module.start == 0 && module.file_offset == 0);
  return {make_elf_namer(found.binary, has_addresses ? std::optional<std::string_view>("") : std::nullopt)};
}

}  // namespace profconv
