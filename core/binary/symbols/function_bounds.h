#pragma once

#include "core/binary/elf_image.h"
#include "core/binary/range_map.h"

namespace profconv {

// The functions that .eh_frame describes, which even stripped files have. A range's value is its start.
RangeMap read_function_bounds(const ElfImage& image);

}  // namespace profconv
