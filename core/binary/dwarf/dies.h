#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

// Small steps over libdw's debugging information entries.
namespace profconv::dies {

inline std::string_view text(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  const char* value = dwarf_formstring(dwarf_attr(&die, name, &attribute));
  return value == nullptr ? "" : value;
}

inline std::optional<uint32_t> number(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  if (dwarf_formudata(dwarf_attr(&die, name, &attribute), &value) != 0) return std::nullopt;
  return value;
}

inline std::optional<Dwarf_Die> reference(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Die target;
  if (dwarf_formref_die(dwarf_attr(&die, name, &attribute), &target) == nullptr) return std::nullopt;
  dwarf_tag(&target);  // Looks up its layout, which copies then need not.
  return target;
}

template <class Visit>
void for_each_range(Dwarf_Die die, Visit&& visit) {
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &start, &end)) > 0;) visit(start, end);
}

// Calls `visit(die, depth)` for what lies below `root`, in order; it says whether to go into that entry.
//
// Asking libdw for the sibling of an entry that has been gone through would read all below it again, at every
// level. Instead this goes on from the null entry that ends its children.
template <class Visit>
void walk(Dwarf_Die root, Visit&& visit) {
  Dwarf_Die die;
  if (dwarf_child(&root, &die) != 0) return;
  for (size_t depth = 0;;) {
    Dwarf_Die next;
    if (visit(die, depth) && dwarf_child(&die, &next) == 0) {
      ++depth;
    } else if (const int result = dwarf_siblingof(&die, &next); result != 0) {
      if (result < 0 || next.addr == nullptr) return;
      do {
        if (depth-- == 0) return;
        void* after = static_cast<char*>(next.addr) + 1;
        if (dwarf_die_addr_die(dwarf_cu_getdwarf(root.cu), after, &next) == nullptr || next.cu != root.cu)
          return;
      } while (*static_cast<const char*>(next.addr) == 0);
    }
    die = next;
  }
}

// Remembers the children of entries, since stepping over each takes libdw long.
class Children {
 public:
  // As dies::walk().
  template <class Visit>
  void walk(const Dwarf_Die& root, Visit&& visit) {
    std::vector<std::vector<Dwarf_Die>*> open = {&(known_[root.addr] = {})};
    dies::walk(root, [&](Dwarf_Die& die, size_t depth) {
      const bool enters = visit(die, depth);
      open.resize(depth + 1);
      open.back()->push_back(die);
      if (enters) open.push_back(&(known_[die.addr] = {}));
      return enters;
    });
  }

  const std::vector<Dwarf_Die>& of(const Dwarf_Die& parent) {
    if (!known_.contains(parent.addr)) walk(parent, [](const Dwarf_Die&, size_t) { return false; });
    return known_[parent.addr];
  }

 private:
  std::unordered_map<const void*, std::vector<Dwarf_Die>> known_;
};

}  // namespace profconv::dies
