#pragma once

#include "core/binary/binary.h"
#include "core/binary/symbols/symbol_table.h"

namespace profconv {

// The code symbols of .symtab, .dynsym and MiniDebugInfo. Those of a kernel module count from its load
// address.
SymbolTable read_symbols(const Binary& binary);

// "name@plt" for each stub. A stub for an indirect function is named after its resolver in `symbols`.
SymbolTable read_plt_stubs(const ElfImage& image, const SymbolTable& symbols);

}  // namespace profconv
