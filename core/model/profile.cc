#include "core/model/profile.h"

#include <absl/container/flat_hash_map.h>
#include <absl/types/span.h>
#include <fmt/core.h>

#include <algorithm>
#include <memory_resource>
#include <tuple>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"

namespace profconv {

template <class Hash>
Hash AbslHashValue(Hash hash, const Function& f) {
  return Hash::combine(std::move(hash), f.name, f.system_name, f.module, f.file, f.start_line, f.ordinal);
}
template <class Hash>
Hash AbslHashValue(Hash hash, const Frame& frame) {
  return Hash::combine(std::move(hash), frame.function, frame.file, frame.line, frame.column);
}
template <class Hash>
Hash AbslHashValue(Hash hash, const Thread& thread) {
  return Hash::combine(std::move(hash), thread.comm, thread.pid, thread.tid);
}
template <class Hash>
Hash AbslHashValue(Hash hash, const Label& label) {
  return Hash::combine(std::move(hash), label.key, label.text, label.number);
}

struct Profile::Indexes {
  template <class T>
  std::span<const T> keep(std::span<const T> items) {
    auto* copy = static_cast<T*>(arena.allocate(std::max<size_t>(items.size_bytes(), 1), alignof(T)));
    std::uninitialized_copy(items.begin(), items.end(), copy);
    return {copy, items.size()};
  }

  std::pmr::monotonic_buffer_resource arena;
  absl::flat_hash_map<std::string_view, StringId> strings;
  absl::flat_hash_map<std::tuple<ModuleKind, std::string_view, StringId, uint64_t, uint64_t, uint64_t>,
                      ModuleId>
      modules;
  absl::flat_hash_map<Function, FunctionId> functions;
  absl::flat_hash_map<std::tuple<ModuleId, uint64_t, absl::Span<const Frame>>, LocationId> named_locations;
  absl::flat_hash_map<Thread, ThreadId> threads;
  absl::flat_hash_map<absl::Span<const Label>, LabelSetId> label_sets;
  absl::flat_hash_map<std::tuple<std::string, std::string, uint8_t, bool>, EventId> events;
};

namespace {

template <class Index, class Key, class Table, class Entry>
typename Index::mapped_type intern(Index& index, const Key& key, Table& table, const Entry& entry) {
  const auto [place, is_new] = index.try_emplace(key, static_cast<typename Index::mapped_type>(table.size()));
  if (is_new) table.push_back(entry);
  return place->second;
}

}  // namespace

Profile::Profile() : indexes_(std::make_unique<Indexes>()) {
  add_string("");
  add_module({});
  add_location(add_function({.name = add_string("[unknown]")}));
  add_thread({});
  add_labels({});
}

Profile::~Profile() = default;

StringId Profile::add_string(std::string_view text) {
  return indexes_->strings
      .lazy_emplace(text,
                    [&](const auto& construct) {
                      const std::span<const char> copy = indexes_->keep<char>(text);
                      construct(std::string_view(copy.data(), copy.size()), StringId{string_count()});
                      strings_.emplace_back(copy.data(), copy.size());
                    })
      ->second;
}

ModuleId Profile::add_module(const Module& module) {
  const std::string_view path = text(module.path);
  const std::string_view name = path.starts_with('[') || path.starts_with("//") ? path : base_name(path);
  const auto key =
      module.build_id == StringId::kEmpty
          ? std::tuple(module.kind, path, module.build_id, module.device, module.inode,
                       module.inode_generation)
          : std::tuple(module.kind, name, module.build_id, uint64_t{0}, uint64_t{0}, uint64_t{0});
  const ModuleId id = intern(indexes_->modules, key, modules_, module);
  if (raw(id) == module_names_.size()) module_names_.push_back(name.empty() ? "[unknown]" : name);
  return id;
}

FunctionId Profile::add_function(const Function& function) {
  if (text(function.name).size() > limits::kNameBytes) {
    throw Error(fmt::format("a function's name exceeds the limit of {} bytes", limits::kNameBytes));
  }
  return intern(indexes_->functions, function, functions_, function);
}

LocationId Profile::add_bare_location(BareLocation& empty, ModuleId module, uint64_t offset) {
  const LocationId id{location_count()};
  bare_locations_.fill(empty, {offset, module, id});
  locations_.push_back({module, offset});
  return id;
}

LocationId Profile::add_location(ModuleId module, uint64_t offset, std::span<const Frame> frames) {
  if (frames.empty()) return add_location(module, offset);
  return indexes_->named_locations
      .lazy_emplace(std::tuple(module, offset, absl::MakeConstSpan(frames)),
                    [&](const auto& construct) {
                      const std::span<const Frame> copy = indexes_->keep(frames);
                      construct(std::tuple(module, offset, absl::MakeConstSpan(copy)),
                                LocationId{location_count()});
                      locations_.push_back({module, offset, copy});
                    })
      ->second;
}

LocationId Profile::add_location(FunctionId function) {
  const Function entry = this->function(function);
  const Frame frame{.function = function, .file = entry.file};
  return add_location(entry.module, kNoOffset, {&frame, 1});
}

LocationId Profile::add_marker(std::string_view name) {
  return add_location(add_function({.name = add_string(name), .kind = FunctionKind::kMarker}));
}

void Profile::name_location(LocationId location, std::span<const Frame> frames) {
  locations_[raw(location)].frames = indexes_->keep(frames);
}

ThreadId Profile::add_thread(const Thread& thread) {
  return intern(indexes_->threads, thread, threads_, thread);
}

LabelSetId Profile::add_labels(std::span<const Label> labels) {
  const auto key_text = [&](const Label& label) { return text(label.key); };
  std::vector<Label> sorted;
  if (!std::ranges::is_sorted(labels, {}, key_text)) {
    sorted.assign(labels.begin(), labels.end());
    std::ranges::stable_sort(sorted, {}, key_text);
    labels = sorted;
  }
  const auto known = indexes_->label_sets.find(absl::MakeConstSpan(labels));
  if (known != indexes_->label_sets.end()) return known->second;
  const std::span<const Label> copy = indexes_->keep(labels);
  return intern(indexes_->label_sets, absl::MakeConstSpan(copy), label_sets_, copy);
}

EventId Profile::add_event(const Event& event) {
  const EventId id =
      intern(indexes_->events, std::tuple(event.name, event.unit, event.decimals, event.is_baseline), events_,
             event);
  if (events_.size() > limits::kEvents) {
    throw Error(fmt::format("the profile exceeds the limit of {} events", limits::kEvents));
  }
  return id;
}

}  // namespace profconv
