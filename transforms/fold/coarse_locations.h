#pragma once

#include <span>
#include <vector>

#include "core/analysis/shown_functions.h"
#include "transforms/fold/options.h"

namespace profconv {

// What each location becomes at a granularity: as a rule, a location for each of its frames, so that a
// function is the same whether it was inlined or called.
class CoarseLocations {
 public:
  CoarseLocations(Profile& profile, const FoldOptions& options, std::span<const LocationId> locations);

  // Outermost first.
  std::span<const LocationId> of(LocationId location) const {
    const auto [first, count] = places_.get(location);
    return std::span(results_).subspan(first, count);
  }

 private:
  void add(LocationId id);
  LocationId of_frame(const Location& location, Frame frame);
  LocationId of_module(ModuleId module, std::string_view name);
  FunctionId renamed(FunctionId function);
  void find_files(std::span<const LocationId> locations);

  Profile& profile_;
  const FoldOptions& options_;
  ShownFunctions shown_;
  IdMap<FunctionId, std::optional<FunctionId>> renamed_;
  IdMap<FunctionId, std::optional<StringId>> files_;
  IdMap<LocationId, std::pair<uint32_t, uint32_t>> places_;
  std::vector<LocationId> results_;
};

}  // namespace profconv
