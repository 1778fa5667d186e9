#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/model/entities.h"

namespace profconv {

// How many nanoseconds `unit` is, if it is a unit of time.
std::optional<int64_t> nanoseconds_per(std::string_view unit);

// A stored value in full, for programs: "1250", or "31.23" where the event has decimals.
std::string exact_value(int64_t value, uint8_t decimals);

// A stored value for people: "1.25 s", "3.40 MiB", "12,345".
std::string human_value(int64_t value, const Event& event);

// Nanoseconds as seconds with nine decimals.
std::string exact_seconds(int64_t nanoseconds);

// 100 * part / whole, and 0 of nothing.
double percent(int64_t part, int64_t whole);

}  // namespace profconv
