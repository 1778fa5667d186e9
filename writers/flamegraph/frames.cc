#include "writers/flamegraph/frames.h"

#include "core/base/paths.h"
#include "core/model/order.h"

namespace profconv::flamegraph {
namespace {

// Collapsed stacks have no modules, but may have marks at the ends of their names.
FrameKind kind_of(const Profile& profile, FunctionId id) {
  const Function function = profile.function(id);
  const Module& module = profile.module(function.module);
  const std::string_view name = profile.name(id);
  if (module.is_kernel() || name.ends_with("_[k]")) return FrameKind::kKernel;
  if (module.is_jit() || name.ends_with("_[j]")) return FrameKind::kJit;
  if (name.ends_with("_[i]")) return FrameKind::kInlined;
  if (module.kind == ModuleKind::kVdso || is_shared_library(profile.dso(function.module)))
    return FrameKind::kLibrary;
  const bool is_unknown =
      function.kind == FunctionKind::kMarker || name == profile.name(FunctionId::kUnknown);
  return is_unknown ? FrameKind::kUnknown : FrameKind::kProgram;
}

}  // namespace

Frames::Frames(Profile& profile, bool keeps_addresses, bool marks_inlines)
    : profile_(profile), functions_(profile, keeps_addresses), marks_inlines_(marks_inlines) {}

TreeKeys Frames::keys() {
  return {[this](LocationId location, size_t depth) {
            return of_function(functions_.of_frame(location, depth), marks_inlines_ && depth > 0);
          },
          [this](const Sample& row) { return of_thread(row.thread); }};
}

std::string_view Frames::name(uint32_t key) const {
  const Entry& entry = frames_[key];
  return entry.function ? functions_.name(*entry.function) : profile_.text(entry.name);
}

std::string_view Frames::dso(uint32_t key) const {
  const std::optional<FunctionId> function = frames_[key].function;
  const ModuleId module = function ? profile_.function(*function).module : ModuleId::kNone;
  return module == ModuleId::kNone ? "" : profile_.dso(module);
}

bool Frames::is_same_function(uint32_t a, uint32_t b) const {
  return frames_[a].name == frames_[b].name && frames_[a].function == frames_[b].function;
}

bool Frames::precedes(uint32_t a, uint32_t b) const {
  const Entry& left = frames_[a];
  const Entry& right = frames_[b];
  if (left.name != right.name) return profile_.text(left.name) < profile_.text(right.name);
  if (!left.function || !right.function || left.function == right.function) return left.kind < right.kind;
  return std::is_lt(compare(profile_, *left.function, *right.function));
}

uint32_t Frames::of_function(FunctionId function, bool is_inlined) {
  Key& key = (is_inlined ? inlined_ : called_)[function];
  if (!key) {
    const FrameKind kind = is_inlined ? FrameKind::kInlined : kind_of(profile_, function);
    key = add({profile_.function(function).name, function, kind});
  }
  return *key;
}

Frames::Key Frames::of_thread(ThreadId thread) {
  const StringId comm = profile_.thread(thread).comm;
  if (comm == StringId::kEmpty) return std::nullopt;
  Key& key = commands_[comm];
  if (!key) key = add({comm, std::nullopt, FrameKind::kCommand});
  return key;
}

uint32_t Frames::add(const Entry& entry) {
  frames_.push_back(entry);
  return frames_.size() - 1;
}

}  // namespace profconv::flamegraph
