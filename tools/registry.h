#pragma once

#include <string_view>
#include <vector>

#include "core/pipeline/format.h"
#include "core/pipeline/verb.h"

namespace profconv {

// The formats and verbs that a program knows. Formats are tried in order.
struct Registry {
  std::vector<const Format*> formats;
  std::vector<const Verb*> verbs;

  static Registry built_in();

  // Null if there is none.
  const Verb* find_verb(std::string_view name) const;
  const Verb* writer_for(std::string_view output_path) const;
};

}  // namespace profconv
