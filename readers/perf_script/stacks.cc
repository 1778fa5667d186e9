#include "readers/perf_script/stacks.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/paths.h"
#include "core/binary/demangle.h"

namespace profconv::perf_script {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

ModuleKind kind_of(std::string_view dso) {
  const std::string_view name = base_name(dso);
  if (name.starts_with("[kernel.") || name.starts_with("[guest.kernel") || name.starts_with("vmlinux")) {
    return ModuleKind::kKernel;
  }
  if (name.starts_with("[vdso")) return ModuleKind::kVdso;
  if (name.starts_with("perf-") && name.ends_with(".map")) return ModuleKind::kPerfMap;
  if (name.starts_with("[JIT]") || name.starts_with("jitted-")) return ModuleKind::kPerfMap;
  if (name.ends_with(".ko") || name.find(".ko.") != kNowhere || name.starts_with("bpf_prog_")) {
    return ModuleKind::kKernelModule;
  }
  // What else stands in brackets is a kernel module, such as "[ext4]".
  constexpr std::array<std::string_view, 8> kUserAreas = {"[heap",    "[stack",   "[anon",    "[vsyscall",
                                                          "[vectors", "[sigpage", "[uprobes", "[vvar"};
  const bool is_user = !dso.starts_with('[') || std::ranges::any_of(kUserAreas, [&](std::string_view area) {
    return dso.starts_with(area);
  });
  return is_user ? ModuleKind::kUser : ModuleKind::kKernelModule;
}

std::string readable(std::string_view symbol) {
  // A perf that knows only C++ leaves Rust half decoded, as "_$LT$T$GT$::next::h01cfe524df2e1837".
  constexpr size_t kHashSize = std::string_view("::h").size() + 16;
  if (symbol.size() <= kHashSize || !symbol.substr(symbol.size() - kHashSize).starts_with("::h")) {
    return demangle(symbol);
  }
  std::string mangled = "_ZN";
  for (size_t start = 0, end = 0; start < symbol.size(); start = end + 2) {
    end = std::min(symbol.find("::", start), symbol.size());
    mangled += fmt::format("{}{}", end - start, symbol.substr(start, end - start));
  }
  const std::string name = demangle(mangled + 'E');
  return looks_mangled(name) ? std::string(symbol) : name;
}

}  // namespace

Stacks::KnownLine Stacks::learn(std::string_view text) {
  KnownLine known{.entry = static_cast<uint32_t>(entries_.size())};
  if (const auto frame = parse_frame(text)) {
    entries_.push_back({.address = frame->address,
                        .text = profile_.add_string(frame->symbol),
                        .module = module_of(frame->dso),
                        .is_inlined = frame->is_inlined});
    known.role = frame->is_inlined ? Role::kInlinedFrame : Role::kFrame;
    if (!frame->is_inlined) known.location = make_location({&known, 1});
  } else if (const auto source = parse_source_line(text)) {
    entries_.push_back(
        {.text = profile_.add_string(source->file), .line = source->line, .is_inlined = source->is_inlined});
    known.role = Role::kSourceLine;
  }
  return known;
}

ModuleId Stacks::module_of(std::string_view dso) {
  dso = without_deleted_mark(dso);
  const StringId path = profile_.add_string(dso);
  ModuleId& module = modules_[path];
  if (module == ModuleId::kNone && !dso.empty())
    module = profile_.add_module({.path = path, .kind = kind_of(dso)});
  return module;
}

FunctionId Stacks::function_of(std::string_view symbol, ModuleId module) {
  const StringId system_name = profile_.add_string(symbol);
  FunctionId& function = functions_[{system_name, module}];
  if (function == FunctionId::kUnknown) {
    const StringId name = profile_.add_string(readable(symbol));
    function = profile_.add_function({.name = name,
                                      .system_name = name == system_name ? StringId::kEmpty : system_name,
                                      .module = module});
  }
  return function;
}

// Appends innermost first.
void Stacks::add_frames(const Entry& frame, const Entry& source, ModuleId module) {
  const auto add = [&](FunctionId function) { frames_.push_back({function, source.text, source.line}); };
  std::string_view symbol = profile_.text(frame.text);
  if (symbol.empty()) {
    // The text has no build ids, so no file on this machine can be trusted to name the address.
    if (module == ModuleId::kNone && frame.address == 0) return add(FunctionId::kUnknown);
    const std::string name = module == ModuleId::kNone
                                 ? fmt::format("{:#x}", frame.address)
                                 : fmt::format("{}+{:#x}", profile_.dso(module), frame.address);
    return add(profile_.add_function(
        {.name = profile_.add_string(name), .module = module, .kind = FunctionKind::kUnbounded}));
  }
  // Java agents write inlined methods into a perf map as "Outer::run->Inner::call".
  if (profile_.module(module).is_jit()) {
    for (size_t arrow = 0; (arrow = symbol.rfind("->")) != kNowhere; symbol = symbol.substr(0, arrow)) {
      if (symbol.find("::", arrow) == kNowhere) break;
      add(function_of(symbol.substr(arrow + 2), module));
    }
  }
  add(function_of(symbol, module));
}

LocationId Stacks::make_location(std::span<const KnownLine> lines) {
  // Only the outermost frame has a dso.
  const Entry& outermost =
      entries_[lines[lines.size() - (lines.back().role == Role::kSourceLine ? 2 : 1)].entry];
  frames_.clear();
  for (size_t i = 0; i < lines.size(); ++i) {
    const Entry& frame = entries_[lines[i].entry];
    const bool has_source = i + 1 < lines.size() && lines[i + 1].role == Role::kSourceLine;
    add_frames(frame, has_source ? entries_[lines[++i].entry] : Entry{}, outermost.module);
  }
  std::ranges::reverse(frames_);
  const bool keeps_address = needs_.addresses && outermost.address != 0;
  return profile_.add_location(outermost.module, keeps_address ? outermost.address : kNoOffset, frames_);
}

// An inlined frame belongs with the next one, if that has its address. perf also calls a function inlined
// when its symbol has another name, and then none follows.
size_t Stacks::lines_of_first_location(std::span<const KnownLine> lines) const {
  const uint64_t address = entries_[lines.front().entry].address;
  size_t size = 0;
  bool is_inlined = true;
  while (is_inlined && size < lines.size() && entries_[lines[size].entry].address == address) {
    is_inlined = lines[size++].role == Role::kInlinedFrame;
    if (size < lines.size() && lines[size].role == Role::kSourceLine) {
      is_inlined |= entries_[lines[size++].entry].is_inlined;
    }
  }
  return size;
}

LocationId Stacks::joined_location(std::span<const KnownLine> lines) {
  uint32_t run = 0;
  for (const KnownLine& line : lines) run = runs_.child(run, line.entry);
  const auto [place, is_new] = run_locations_.try_emplace(run);
  if (is_new) place->second = make_location(lines);
  return place->second;
}

StackId Stacks::add(std::span<const KnownLine> lines, ThreadId thread) {
  locations_.clear();
  while (!lines.empty() && (needs_.callers || locations_.empty())) {
    const bool stands_alone =
        lines[0].role == Role::kFrame && (lines.size() == 1 || lines[1].role != Role::kSourceLine);
    const size_t size = stands_alone ? 1 : lines_of_first_location(lines);
    locations_.push_back(stands_alone ? lines[0].location : joined_location(lines.first(size)));
    lines = lines.subspan(size);
  }
  std::vector<Step>& path = last_paths_[raw(thread) % last_paths_.size()];
  auto next = locations_.rbegin();
  size_t shared = 0;
  for (; shared < path.size() && next != locations_.rend() && path[shared].location == *next; ++next)
    ++shared;
  path.resize(shared);
  StackId stack = path.empty() ? StackId::kEmpty : path.back().stack;
  for (; next != locations_.rend(); ++next) {
    stack = profile_.add_stack(stack, *next);
    path.push_back({*next, stack});
  }
  return stack;
}

}  // namespace profconv::perf_script
