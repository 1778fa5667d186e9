#pragma once

#include <absl/container/flat_hash_map.h>

#include <span>
#include <vector>

#include "core/binary/demangled_names.h"
#include "core/pipeline/source.h"
#include "readers/callgrind/events.h"

namespace profconv::callgrind {

struct Position {
  FunctionId function{};
  StringId file{};
  uint32_t line = 0;
  uint64_t address = kNoOffset;

  bool operator==(const Position&) const = default;
};

// Turns a file's costs into rows, no finer than the pipeline needs.
class GraphBuilder {
 public:
  GraphBuilder(Source& source, Events& events)
      : source_(source), profile_(source.profile()), needs_(source.needs()), events_(events) {}

  FunctionId function(StringId object, StringId file, StringId name);
  // Says that the function has a block of its own.
  void define(FunctionId function) { is_defined_[function] = true; }
  // Says that a call named the function without its file, or its object, which were taken from the caller.
  void mark_guessed(FunctionId function, bool is_file_guessed);

  // `costs` are by column, and may end early.
  void add_self(const Position& position, std::span<const int64_t> costs);
  void add_call(const Position& from, const Position& to, int64_t count, std::vector<int64_t>& costs);

  // Must come before the events or the thread change.
  void flush_self();
  void set_thread(ThreadId thread) { thread_ = thread; }
  void finish();

 private:
  enum class Guess : uint8_t { kNothing, kObject, kFileAndObject };

  Position coarsened(Position position) const;
  LocationId location(const Position& position);
  void add_checked(int64_t& sum, int64_t value) const;
  void resolve_guesses();

  Source& source_;
  Profile& profile_;
  Needs needs_;
  Events& events_;
  ThreadId thread_{};
  IdMap<StringId, ModuleId> modules_;
  DemangledNames demangled_{profile_};
  IdMap<FunctionId, LocationId> function_locations_;
  IdMap<FunctionId, bool> is_defined_;
  IdMap<FunctionId, Guess> guesses_;

  Position self_position_;
  std::vector<int64_t> self_;
  // Calls wait for the end, where it is known which functions there are.
  absl::flat_hash_map<std::tuple<StackId, ThreadId, uint32_t>, size_t> first_rows_;
  std::vector<Sample> calls_;
};

}  // namespace profconv::callgrind
