#pragma once

#include "core/io/input.h"

namespace profconv {

// Takes gzip, zstd, xz, bzip2, UTF-16 and a UTF-8 byte-order mark off an input, going by their magics.
Input decoded(Input input);

}  // namespace profconv
