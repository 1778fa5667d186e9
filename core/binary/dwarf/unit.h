#pragma once

#include <elfutils/libdw.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/binary/code_frame.h"
#include "core/binary/dwarf/dies.h"
#include "core/binary/range_map.h"

namespace profconv {

// The functions, inlined calls and lines of one compilation unit. Each part is indexed on first use.
class Unit {
 public:
  struct InlinedCall {
    static constexpr size_t kOutermost = SIZE_MAX;
    Dwarf_Die die;
    size_t caller = kOutermost;
    const CodeName* name = nullptr;  // For the user of this class to fill in.
  };
  struct Subprogram {
    Dwarf_Die die;
    std::vector<InlinedCall> calls;
    std::optional<RangeMap> innermost_calls;
  };

  // Linkers leave the entries of discarded code at addresses near 0, which `first_code` tells from real ones.
  Unit(Dwarf_Die die, uint64_t first_code, dies::Children& children);

  // Whether its entries are in a .dwo file that is not at hand.
  bool lacks_split_part() const { return !entries_; }
  Subprogram* subprogram_at(uint64_t address);
  // Outermost first.
  std::vector<InlinedCall*> inlined_calls_at(uint64_t address);
  // Where the out-of-line copies of an inlined function lie.
  std::vector<uint64_t> copies_of(const Dwarf_Die& origin);

  // These set the file, line and column.
  void locate(uint64_t address, CodeFrame& frame);
  void locate(const InlinedCall& call, CodeFrame& frame);

 private:
  struct Subprograms {
    std::vector<Subprogram> list;
    RangeMap by_address;
  };
  Subprograms& subprograms(bool nested);
  void index_calls(Subprogram& subprogram) const;
  void add_ranges(Dwarf_Die die, uint64_t value, std::vector<RangeMap::Range>& ranges) const;
  std::string_view full_path(const char* file);

  Dwarf_Die die_;
  uint64_t first_code_;
  dies::Children& children_;
  uint64_t discarded_end_ = 0;
  std::optional<Dwarf_Die> entries_;  // die_, or its split part.
  std::optional<Subprograms> outer_;
  std::optional<Subprograms> all_;
  std::optional<std::multimap<const void*, Dwarf_Die>> copies_;
  std::map<const char*, std::string> paths_;
};

}  // namespace profconv
