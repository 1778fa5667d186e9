#include "transforms/expand/unfold.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "transforms/expand/flow.h"
#include "transforms/expand/share.h"

namespace profconv::expand {
namespace {

constexpr uint32_t kAbsent = UINT32_MAX;

using Rows = std::span<const Cost>;

// Neighbouring rows with the same key, and their sums.
struct Runs {
  template <class KeyOf>
  Runs(Rows all, KeyOf key_of) {
    for (auto first = all.begin(), end = first; first != all.end(); first = end) {
      int64_t& sum = sums.emplace_back();
      for (; end != all.end() && key_of(*end) == key_of(*first); ++end) sum += end->value;
      rows.emplace_back(first, end);
    }
  }
  std::vector<Rows> rows;
  std::vector<int64_t> sums;
};

LocationId heaviest_line(Rows rows) {
  const Runs lines(rows, [&](const Cost& row) { return row.line; });
  return lines.rows[std::ranges::max_element(lines.sums) - lines.sums.begin()].front().line;
}

}  // namespace

int64_t flowing_cost(Rows rows) {
  const Runs runs(rows, [&](const Cost& row) { return std::pair(row.function, row.callee); });
  int64_t total = 0;
  for (size_t i = 0; i < runs.rows.size(); ++i) {
    if (runs.rows[i].front().callee == Places::Place::kSelf) total += std::max<int64_t>(runs.sums[i], 0);
  }
  return total;
}

Unfolder::Unfolder(Profile& profile, uint32_t function_count, size_t row_count)
    : profile_(profile),
      frame_limit_(limits::kFreeUnfoldedFrames + limits::kUnfoldedFramesPerRow * row_count),
      local_numbers_(function_count, kAbsent) {}

void Unfolder::add_context(Contexts& contexts, StackId stack, uint32_t depth, int64_t amount) {
  if (depth >= limits::kStackDepth) {
    throw Error(
        fmt::format("a path through the call graph exceeds the limit of {} frames", limits::kStackDepth));
  }
  if (++frame_count_ > frame_limit_) {
    throw Error(fmt::format("the call graph's stacks exceed the limit of {} frames in all", frame_limit_));
  }
  contexts.stacks.push_back(stack);
  contexts.depths.push_back(depth);
  contexts.amounts.push_back(amount);
}

void Unfolder::unfold(Rows rows, int64_t quantum, const Add& add) {
  // A callee without rows has no cost to be given, so only functions with rows get a number.
  const Runs functions(rows, [&](const Cost& row) { return row.function; });
  const uint32_t count = functions.rows.size();
  for (uint32_t i = 0; i < count; ++i) local_numbers_[functions.rows[i].front().function] = i;

  std::vector<Rows> self_rows(count);
  std::vector<int64_t> self(count);
  std::vector<Flow::Edge> edges;
  std::vector<LocationId> call_sites;
  for (uint32_t function = 0; function < count; ++function) {
    const Runs callees(functions.rows[function], [&](const Cost& row) { return row.callee; });
    for (size_t i = 0; i < callees.rows.size(); ++i) {
      const uint32_t callee = callees.rows[i].front().callee;
      if (callee == Places::Place::kSelf) {
        self_rows[function] = callees.rows[i];
        self[function] = callees.sums[i];
      } else if (callees.sums[i] > 0 && local_numbers_[callee] != kAbsent) {
        edges.push_back({function, local_numbers_[callee], callees.sums[i]});
        call_sites.push_back(heaviest_line(callees.rows[i]));
      }
    }
  }
  for (const Rows run : functions.rows) local_numbers_[run.front().function] = kAbsent;

  std::vector<int64_t> flowing = self;
  for (int64_t& cost : flowing) cost = std::max<int64_t>(cost, 0);
  const Flow flow(flowing, std::move(edges));

  std::vector<Contexts> reached(count);
  for (auto next = flow.callees_first().rbegin(); next != flow.callees_first().rend(); ++next) {
    const uint32_t function = *next;
    Contexts contexts = std::move(reached[function]);
    if (flow.root_cost(function) > 0 || contexts.stacks.empty()) {
      add_context(contexts, StackId::kEmpty, 0, flow.root_cost(function));
    }
    std::vector<int64_t> targets = {flowing[function]};
    std::vector<uint32_t> target_edges = {kAbsent};
    for (uint32_t edge = flow.first_edge(function); edge < flow.first_edge(function + 1); ++edge) {
      if (flow.edges()[edge].cost == 0) continue;
      targets.push_back(flow.edges()[edge].cost);
      target_edges.push_back(edge);
    }
    Contexts own;
    for (const auto [source, target, amount] : share(contexts.amounts, targets, quantum)) {
      if (amount == 0) continue;
      const uint32_t edge = target_edges[target];
      if (edge == kAbsent) {
        add_context(own, contexts.stacks[source], contexts.depths[source], amount);
      } else {
        add_context(reached[flow.edges()[edge].callee],
                    profile_.add_stack(contexts.stacks[source], call_sites[edge]),
                    contexts.depths[source] + 1, amount);
      }
    }
    // Negative cost, such as memory that is freed, does not flow. It goes to one context whole.
    if (self[function] <= 0) add_context(own, contexts.stacks.front(), 0, self[function]);
    add_self(own, self_rows[function], quantum, add);
  }
}

// Lines first and then addresses, so that each level adds up to what the one above would be alone.
void Unfolder::add_self(const Contexts& contexts, Rows rows, int64_t quantum, const Add& add) {
  if (rows.empty()) return;
  const Runs lines(rows, [&](const Cost& row) { return row.line; });
  const std::vector<Piece> pieces = share(contexts.amounts, lines.sums, quantum);
  std::vector<int64_t> amounts;
  for (auto first = pieces.begin(), end = first; first != pieces.end(); first = end) {
    amounts.clear();
    for (; end != pieces.end() && end->target == first->target; ++end) amounts.push_back(end->amount);
    const Runs addresses(lines.rows[first->target], [&](const Cost& row) { return row.address; });
    for (const auto [source, target, amount] : share(amounts, addresses.sums, quantum)) {
      if (amount == 0) continue;
      add(profile_.add_stack(contexts.stacks[first[source].source], addresses.rows[target].front().address),
          amount);
    }
  }
}

}  // namespace profconv::expand
