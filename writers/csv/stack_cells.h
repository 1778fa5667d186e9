#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/io/csv.h"
#include "core/model/profile.h"

namespace profconv {

// Encoded cells of the stack column. They are the bulk of the text, so only their locations are remembered.
class StackCells {
 public:
  StackCells(const Profile& profile, const CsvWriter& csv, bool keeps_addresses)
      : profile_(profile), csv_(csv), keeps_addresses_(keeps_addresses) {}

  // Valid until the next call.
  std::string_view of(StackId stack);

 private:
  std::string text_of(LocationId location) const;

  const Profile& profile_;
  const CsvWriter& csv_;
  bool keeps_addresses_;
  IdMap<LocationId, std::string> as_root_;
  IdMap<LocationId, std::string> as_callee_;
  std::vector<LocationId> path_;
  std::string cell_;
};

}  // namespace profconv
