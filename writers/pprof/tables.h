#pragma once

#include <absl/container/flat_hash_map.h>

#include <vector>

#include "core/io/output.h"
#include "core/model/profile.h"
#include "writers/pprof/message.h"

namespace profconv::pprof {

// The tables that a pprof file's samples refer to. Entries are numbered densely, in order of first use.
class Tables {
 public:
  Tables(const Profile& profile, Output& output) : profile_(profile), output_(output) {}

  uint32_t string(std::string_view text) { return raw(strings_.add_string(text)); }
  uint32_t string(StringId id);
  uint32_t location(LocationId id) {
    uint32_t& number = location_numbers_[id];
    if (number == 0) [[unlikely]] {
      locations_.push_back(id);
      number = locations_.size();
    }
    return number;
  }

  // Writes one field of the Profile message.
  void write_field(ProfileField field, std::string_view bytes);
  // Writes the tables. Nothing can be numbered afterwards.
  void write();

 private:
  struct Mapping {
    ModuleId id{};
    uint32_t number = 0;
    uint64_t lowest = UINT64_MAX;  // Of the offsets in use.
    uint64_t highest = 0;
    uint64_t bias = 0;  // Address minus offset.
    size_t locations = 0;
    bool has_functions = false;
    bool has_files = false;
    bool has_lines = false;
    bool has_inline_frames = false;
  };

  std::vector<ModuleId> gather_mappings();
  void write_mapping(Mapping& mapping);
  void write_location(const Location& location, uint32_t number);
  uint32_t function(const Frame& frame);
  bool is_nameless(const Location& location) const;

  const Profile& profile_;
  Output& output_;
  Profile strings_;
  IdMap<StringId, uint32_t> string_numbers_;
  IdMap<LocationId, uint32_t> location_numbers_;
  std::vector<LocationId> locations_;
  IdMap<ModuleId, Mapping> mappings_;
  // A pprof line has no file of its own, so a function is written once for each file that it has lines in.
  absl::flat_hash_map<std::pair<FunctionId, StringId>, uint32_t> function_numbers_;

  Message<ProfileField> field_;
  Message<LocationField> location_;
  Message<LineField> line_;
  Message<FunctionField> function_;
};

}  // namespace profconv::pprof
