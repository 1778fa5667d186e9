#pragma once

#include <vector>

#include "core/base/diagnostics.h"
#include "core/model/profile.h"
#include "core/model/sample.h"

// The steps that make the two sides of a comparison line up. Each works on the rows of both.
namespace profconv {

inline bool is_baseline(const Profile& profile, const Sample& row) {
  return profile.event(row.event).is_baseline;
}

// Where the sides share no event, makes twins of their main ones. Throws if those measure different things,
// unless `will_normalize`.
void pair_events(Profile& profile, Diagnostics& diagnostics, bool will_normalize, std::vector<Sample>& rows);

// Evens out how the sides tell their commands: as a thread's name, as a root frame, or not at all.
void match_commands(Profile& profile, Diagnostics& diagnostics, bool is_graph, std::vector<Sample>& rows);

// Makes one function of those that have the same name on both sides.
void match_functions(Profile& profile, std::vector<Sample>& rows);

// Scales each event of the baseline to the total of its twin, exactly.
void normalize(Profile& profile, Diagnostics& diagnostics, std::vector<Sample>& rows);

// An event that one side did not record would pass for a cost that came or went.
void note_unpaired_events(const Profile& profile, Diagnostics& diagnostics, std::span<const Sample> rows);

}  // namespace profconv
