#include "core/analysis/event_columns.h"

#include <algorithm>
#include <limits>

#include "core/analysis/weight.h"
#include "core/base/text.h"

namespace profconv {
namespace {

constexpr std::string_view kScalePrefix = "1e-";

}  // namespace

std::vector<EventId> column_events(const Profile& profile, std::span<const Sample> rows) {
  const std::vector<EventId> used = events_with_rows(profile, rows);
  std::vector<EventId> events;
  for (uint32_t i = 0; i < profile.event_count(); ++i) {
    const Event& event = profile.event(EventId{i});
    const auto replaces_it = [&](EventId id) {
      const Event& other = profile.event(id);
      return other.decimals != event.decimals && other.name == event.name && other.unit == event.unit;
    };
    if (std::ranges::binary_search(used, EventId{i}) || std::ranges::none_of(used, replaces_it)) {
      events.push_back(EventId{i});
    }
  }
  return events;
}

std::string stored_unit(const Event& event) {
  if (event.decimals == 0) return event.unit;
  return std::string(kScalePrefix) + std::to_string(event.decimals) + (event.unit.empty() ? "" : " ") +
         event.unit;
}

Event event_with_stored_unit(std::string_view name, std::string_view unit) {
  Event event{.name = std::string(name), .unit = std::string(unit)};
  if (!unit.starts_with(kScalePrefix)) return event;
  unit.remove_prefix(kScalePrefix.size());
  const size_t end = std::min(unit.find(' '), unit.size());
  const auto decimals = parse_integer<uint8_t>(unit.substr(0, end));
  if (decimals && *decimals > 0 && *decimals <= std::numeric_limits<int64_t>::digits10) {
    event.decimals = *decimals;
    event.unit = unit.substr(std::min(end + 1, unit.size()));
  }
  return event;
}

}  // namespace profconv
