#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/diagnostics.h"
#include "core/model/profile.h"
#include "core/model/sample.h"
#include "core/pipeline/options.h"

namespace profconv {

// Which number of a row is added up.
struct Weight {
  EventId event{};
  bool counts_samples = false;

  int64_t of(const Sample& row) const {
    if (row.event != event) return 0;
    return counts_samples ? row.count : row.value;
  }
  int64_t total(std::span<const Sample> rows) const;
  // The name and unit in which to show it.
  Event shown_as(const Profile& profile) const;
};

enum class ShowAs { kEvents, kSamples, kPercent };

// --event and --show-as, for writers that hold one event.
struct WeightOptions {
  struct Choice {
    Weight weight;
    std::optional<Weight> baseline;  // After `diff`.
  };

  std::string event;
  ShowAs show_as = ShowAs::kEvents;

  void declare(Options& options);
  // With `diagnostics`, a note names the other events that have samples.
  Choice choose(Profile& profile, std::span<const Sample> rows, Diagnostics* diagnostics) const;
};

// Whether `wanted` is the event's name, with or without perf's modifiers ("cycles" for "cycles:u").
bool event_matches(const Event& event, std::string_view wanted);

// The other side of a comparison, if there is one.
std::optional<EventId> twin_event(const Profile& profile, EventId event);

// The format's default if it has rows, else the first event that has; never a baseline.
std::optional<EventId> main_event(const Profile& profile, std::span<const Sample> rows);

// The events that have rows, in the profile's order.
std::vector<EventId> events_with_rows(const Profile& profile, std::span<const Sample> rows);

}  // namespace profconv
