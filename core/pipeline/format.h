#pragma once

#include <string_view>

#include "core/pipeline/source.h"

namespace profconv {

// An input format.
struct Format {
  static constexpr size_t kHeadBytes = size_t{256} << 10;

  std::string_view name;  // For --from.
  std::string_view summary;
  // Whether the first 8 bytes tell. Such formats are known at once, which matters on a slow pipe.
  bool has_magic = false;
  // `head` is the start of the input: 8 bytes with a magic, else kHeadBytes, and less only if that is all.
  bool (*recognizes)(std::string_view head);
  // Reads the whole input. Before it lets an Error of kind kDamage out, it adds the rows it still holds.
  void (*read)(Source& source);
};

}  // namespace profconv
