#include "core/binary/dwarf/unit.h"

#include <algorithm>
#include <filesystem>

#include "core/binary/dwarf/dies.h"
#include "core/io/file.h"

namespace profconv {
namespace {

std::optional<Dwarf_Die> entries_of(Dwarf_Die unit) {
  std::string_view name = dies::text(unit, DW_AT_dwo_name);
  if (name.empty()) name = dies::text(unit, DW_AT_GNU_dwo_name);
  if (name.empty()) return unit;
  // libdw opens this path itself and checks the unit's id, but would also open a FIFO or a device.
  const std::filesystem::path path = std::filesystem::path(dies::text(unit, DW_AT_comp_dir)) / name;
  Dwarf_Die split{};
  if (!open_regular_file(path) ||
      dwarf_cu_info(unit.cu, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr) != 0 ||
      split.cu == nullptr) {
    return std::nullopt;
  }
  return split;
}

}  // namespace

Unit::Unit(Dwarf_Die die, uint64_t first_code, dies::Children& children)
    : die_(die), first_code_(first_code), children_(children), entries_(entries_of(die)) {}

void Unit::add_ranges(Dwarf_Die die, uint64_t value, std::vector<RangeMap::Range>& ranges) const {
  dies::for_each_range(die, [&](uint64_t start, uint64_t end) {
    if (start >= first_code_) ranges.push_back({start, end, value});
  });
}

// Most entries lie within types and functions, and few functions do: those are looked for only on a miss.
Unit::Subprograms& Unit::subprograms(bool nested) {
  std::optional<Subprograms>& found = nested ? all_ : outer_;
  if (found) return *found;
  found.emplace();
  if (!entries_) return *found;
  std::vector<RangeMap::Range> ranges;
  const auto visit = [&](Dwarf_Die& die, size_t) {
    const int tag = dwarf_tag(&die);
    if (tag == DW_TAG_subprogram) {
      const size_t before = ranges.size();
      add_ranges(die, found->list.size(), ranges);
      if (ranges.size() > before) {
        found->list.push_back({die});
      } else if (!nested) {
        dies::for_each_range(die,
                             [&](uint64_t, uint64_t end) { discarded_end_ = std::max(discarded_end_, end); });
      }
    }
    return nested ? tag != DW_TAG_inlined_subroutine : tag == DW_TAG_namespace || tag == DW_TAG_module;
  };
  nested ? dies::walk(*entries_, visit) : children_.walk(*entries_, visit);
  found->by_address = RangeMap(std::move(ranges));
  return *found;
}

Unit::Subprogram* Unit::subprogram_at(uint64_t address) {
  for (const bool nested : {false, true}) {
    Subprograms& known = subprograms(nested);
    if (const RangeMap::Range* range = known.by_address.find(address)) return &known.list[range->value];
  }
  return nullptr;
}

void Unit::index_calls(Subprogram& subprogram) const {
  std::vector<RangeMap::Range> ranges;
  std::vector<size_t> callers = {InlinedCall::kOutermost};  // By depth.
  dies::walk(subprogram.die, [&](Dwarf_Die& die, size_t depth) {
    const int tag = dwarf_tag(&die);
    const bool is_block = tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
    if (tag != DW_TAG_inlined_subroutine && !is_block) return false;
    callers.resize(depth + 1);
    const size_t caller = callers.back();
    callers.push_back(is_block ? caller : subprogram.calls.size());
    if (!is_block) {
      add_ranges(die, subprogram.calls.size(), ranges);
      subprogram.calls.push_back({die, caller});
    }
    return true;
  });
  subprogram.innermost_calls.emplace(std::move(ranges));
}

std::vector<Unit::InlinedCall*> Unit::inlined_calls_at(uint64_t address) {
  std::vector<InlinedCall*> calls;
  Subprogram* subprogram = subprogram_at(address);
  if (subprogram == nullptr) return calls;
  if (!subprogram->innermost_calls) index_calls(*subprogram);
  const RangeMap::Range* range = subprogram->innermost_calls->find(address);
  if (range == nullptr) return calls;
  for (size_t i = range->value; i != InlinedCall::kOutermost; i = calls.back()->caller) {
    calls.push_back(&subprogram->calls[i]);
  }
  std::ranges::reverse(calls);
  return calls;
}

std::vector<uint64_t> Unit::copies_of(const Dwarf_Die& origin) {
  if (!copies_) {
    copies_.emplace();
    for (const Subprogram& subprogram : subprograms(false).list) {
      if (const auto abstract = dies::reference(subprogram.die, DW_AT_abstract_origin)) {
        copies_->emplace(abstract->addr, subprogram.die);
      }
    }
  }
  std::vector<uint64_t> addresses;
  for (auto [copy, end] = copies_->equal_range(origin.addr); copy != end; ++copy) {
    dies::for_each_range(copy->second, [&](uint64_t start, uint64_t) { addresses.push_back(start); });
  }
  return addresses;
}

std::string_view Unit::full_path(const char* file) {
  if (file == nullptr) return {};
  const auto [path, is_new] = paths_.try_emplace(file);
  if (is_new) {
    // libdw has put the folder of compilation before some relative names, and that may be relative itself.
    const std::string_view folder = dies::text(die_, DW_AT_comp_dir);
    const std::string_view name = file;
    const bool is_joined = name.starts_with(folder) && name.substr(folder.size()).starts_with('/');
    path->second = (std::filesystem::path(is_joined ? "" : folder) / name).lexically_normal();
  }
  return path->second;
}

void Unit::locate(uint64_t address, CodeFrame& frame) {
  // libdw sorts the rows of a long discarded function in among those of the code that it overlaps.
  subprograms(false);
  if (address <= discarded_end_) return;
  Dwarf_Line* row = dwarf_getsrc_die(&die_, address);
  int line = 0;
  int column = 0;
  if (dwarf_lineno(row, &line) != 0 || dwarf_linecol(row, &column) != 0) return;
  frame.file = full_path(dwarf_linesrc(row, nullptr, nullptr));
  frame.line = line;
  frame.column = column;
}

void Unit::locate(const InlinedCall& call, CodeFrame& frame) {
  Dwarf_Files* files = nullptr;
  const std::optional<uint32_t> file = dies::number(call.die, DW_AT_call_file);
  if (file && dwarf_getsrcfiles(&die_, &files, nullptr) == 0) {
    frame.file = full_path(dwarf_filesrc(files, *file, nullptr, nullptr));
  }
  frame.line = dies::number(call.die, DW_AT_call_line).value_or(0);
  frame.column = dies::number(call.die, DW_AT_call_column).value_or(0);
}

}  // namespace profconv
