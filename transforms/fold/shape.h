#pragma once

#include <vector>

#include "core/model/profile.h"
#include "core/model/sample.h"
#include "transforms/fold/options.h"

// The steps of folding. Each changes the stacks or the order of rows, none of which has the empty stack.
namespace profconv {

// Applies the granularity, --templates and --recursion.
void coarsen_stacks(Profile& profile, const FoldOptions& options, std::vector<Sample>& rows);

// Keeps the `depth` outermost locations.
void cut_stacks(Profile& profile, int64_t depth, std::vector<Sample>& rows);

// Keeps the `depth` innermost locations, and turns them around.
void reverse_stacks(Profile& profile, int64_t depth, std::vector<Sample>& rows);

// Replaces each branch that has less than `percent` of every event by a frame "[other]" under its caller.
void gather_small_branches(Profile& profile, double percent, std::vector<Sample>& rows);

// By stack, callers first; then by thread, labels, CPU and event.
void order_by_content(const Profile& profile, std::vector<Sample>& rows);

}  // namespace profconv
