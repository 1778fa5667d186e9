#include "core/analysis/weight.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"

namespace profconv {
namespace {

// Events with rows come first, so that a name finds the one that has something to show.
EventId named_event(const Profile& profile, std::vector<EventId> candidates, const std::string& name) {
  for (uint32_t i = 0; i < profile.event_count(); ++i) candidates.push_back(EventId{i});
  for (const EventId id : candidates) {
    if (profile.event(id).name == name) return id;
  }
  std::vector<std::string_view> names;
  for (const EventId id : candidates) {
    const Event& event = profile.event(id);
    if (event_matches(event, name)) return id;
    if (std::ranges::find(names, event.name) == names.end()) names.emplace_back(event.name);
  }
  throw Error::usage(fmt::format("there is no event '{}'; the profile has {}", name, fmt::join(names, ", ")));
}

void note_other_events(const Profile& profile, std::span<const EventId> events, const Event& shown,
                       Diagnostics& diagnostics) {
  std::vector<std::string> others;
  for (const EventId id : events) {
    const Event& event = profile.event(id);
    if (event.name == shown.name && event.unit == shown.unit) continue;
    std::string name = event.name == shown.name ? fmt::format("{}/{}", event.name, event.unit) : event.name;
    if (std::ranges::find(others, name) == others.end()) others.push_back(std::move(name));
  }
  if (others.empty()) return;
  diagnostics.note(
      fmt::format("showing {}; --event picks one of the others: {}", shown.name, fmt::join(others, ", ")));
}

}  // namespace

int64_t Weight::total(std::span<const Sample> rows) const {
  int64_t sum = 0;
  for (const Sample& row : rows) sum += of(row);
  return sum;
}

Event Weight::shown_as(const Profile& profile) const {
  return counts_samples ? Event{.name = "samples", .unit = "count"} : profile.event(event);
}

bool event_matches(const Event& event, std::string_view wanted) {
  if (!event.name.starts_with(wanted)) return wanted == event.name + "/" + event.unit;
  const std::string_view rest = std::string_view(event.name).substr(wanted.size());
  return rest.empty() || rest.front() == '/' ||
         (rest.front() == ':' && rest.find_first_not_of(kEventModifiers, 1) == std::string_view::npos);
}

std::optional<EventId> twin_event(const Profile& profile, EventId event) {
  const Event& one = profile.event(event);
  for (uint32_t i = 0; i < profile.event_count(); ++i) {
    const Event& other = profile.event(EventId{i});
    if (other.is_baseline != one.is_baseline && other.name == one.name && other.unit == one.unit &&
        other.decimals == one.decimals) {
      return EventId{i};
    }
  }
  return std::nullopt;
}

std::vector<EventId> events_with_rows(const Profile& profile, std::span<const Sample> rows) {
  IdMap<EventId, bool> has_rows;
  for (const Sample& row : rows) has_rows[row.event] = true;
  std::vector<EventId> events;
  for (uint32_t i = 0; i < profile.event_count(); ++i) {
    if (has_rows[EventId{i}]) events.push_back(EventId{i});
  }
  return events;
}

std::optional<EventId> main_event(const Profile& profile, std::span<const Sample> rows) {
  std::vector<EventId> events = events_with_rows(profile, rows);
  // An event that both sides of a comparison have says more than one that only one has.
  std::ranges::stable_partition(events, [&](EventId id) { return twin_event(profile, id).has_value(); });
  for (EventId& id : events) {
    if (profile.event(id).is_baseline) id = twin_event(profile, id).value_or(id);
  }
  std::erase_if(events, [&](EventId id) { return profile.event(id).is_baseline; });
  const std::optional<EventId> preferred = profile.info().default_event;
  if (preferred && (events.empty() || std::ranges::find(events, *preferred) != events.end()))
    return preferred;
  if (!events.empty()) return events.front();
  for (uint32_t i = 0; i < profile.event_count(); ++i) {
    if (!profile.event(EventId{i}).is_baseline) return EventId{i};
  }
  return std::nullopt;
}

void WeightOptions::declare(Options& options) {
  options.text("--event", "NAME", event, "The event to show; by default the profile's main one.");
  options.choice("--show-as", show_as,
                 {{"samples", ShowAs::kSamples}, {"events", ShowAs::kEvents}, {"percent", ShowAs::kPercent}},
                 "Weigh by the number of samples, by the sum of their periods (the default), or in percent.");
}

WeightOptions::Choice WeightOptions::choose(Profile& profile, std::span<const Sample> rows,
                                            Diagnostics* diagnostics) const {
  const std::vector<EventId> with_rows = events_with_rows(profile, rows);
  std::optional<EventId> chosen =
      event.empty() ? main_event(profile, rows) : named_event(profile, with_rows, event);
  Event shown = chosen ? profile.event(*chosen) : Event{.name = "samples", .unit = "count"};
  shown.is_baseline = false;
  chosen = profile.add_event(shown);
  if (event.empty() && diagnostics != nullptr) note_other_events(profile, with_rows, shown, *diagnostics);

  const bool counts_samples = show_as == ShowAs::kSamples;
  const auto has_cost = [&](const Sample& row) { return row.event == *chosen && row.value != 0; };
  const auto has_count = [&](const Sample& row) { return row.event == *chosen && row.count != 0; };
  if (counts_samples && std::ranges::none_of(rows, has_count) && std::ranges::any_of(rows, has_cost)) {
    throw Error::usage(
        fmt::format("{} was counted, not sampled, so --show-as samples has nothing to show", shown.name));
  }
  Choice choice{.weight = {*chosen, counts_samples}, .baseline = std::nullopt};
  if (const auto twin = twin_event(profile, *chosen)) choice.baseline = Weight{*twin, counts_samples};
  return choice;
}

}  // namespace profconv
