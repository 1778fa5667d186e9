#include "transforms/expand/flow.h"

#include <algorithm>
#include <numeric>

#include "transforms/expand/share.h"

namespace profconv::expand {

Flow::Flow(std::span<const int64_t> self, std::vector<Edge> edges)
    : edges_(std::move(edges)), first_edges_(self.size() + 1), root_costs_(self.size()) {
  for (const Edge& edge : edges_) ++first_edges_[edge.caller + 1];
  std::partial_sum(first_edges_.begin(), first_edges_.end(), first_edges_.begin());
  cancel_cycles();
  balance(self);
}

// A depth-first search that takes each cycle's lightest edge off all its edges, and goes on from that edge.
void Flow::cancel_cycles() {
  constexpr uint32_t kUnseen = UINT32_MAX;
  constexpr uint32_t kDone = UINT32_MAX - 1;
  // Many long cycles would take quadratic time. Past this much work, a cycle just loses its closing edge.
  constexpr size_t kStepsPerEdge = 64;
  size_t steps_left = kStepsPerEdge * edges_.size();

  std::vector<uint32_t> depths(root_costs_.size(), kUnseen);
  std::vector<uint32_t> next_edges = first_edges_;
  std::vector<uint32_t> path;
  const auto enter = [&](uint32_t function) {
    depths[function] = path.size();
    path.push_back(function);
  };
  const auto cost_from = [&](uint32_t function) { return edges_[next_edges[function]].cost; };
  const auto cancel = [&](std::span<const uint32_t> cycle) {
    const uint32_t lightest = *std::ranges::min_element(cycle, {}, cost_from);
    const int64_t cost = cost_from(lightest);
    for (const uint32_t member : cycle) edges_[next_edges[member]].cost -= cost;
    for (; path.back() != lightest; path.pop_back()) depths[path.back()] = kUnseen;
  };

  for (uint32_t start = 0; start < depths.size(); ++start) {
    if (depths[start] == kUnseen) enter(start);
    while (!path.empty()) {
      const uint32_t function = path.back();
      if (next_edges[function] == first_edges_[function + 1]) {
        depths[function] = kDone;
        order_.push_back(function);
        path.pop_back();
        continue;
      }
      Edge& edge = edges_[next_edges[function]];
      if (edge.cost == 0 || depths[edge.callee] == kDone) {
        ++next_edges[function];
      } else if (depths[edge.callee] == kUnseen) {
        enter(edge.callee);
      } else if (const auto cycle = std::span(path).subspan(depths[edge.callee]);
                 cycle.size() <= steps_left) {
        steps_left -= cycle.size();
        cancel(cycle);
      } else {
        edge.cost = 0;
      }
    }
  }
}

void Flow::balance(std::span<const int64_t> self) {
  std::vector<std::vector<Edge*>> incoming(self.size());
  for (Edge& edge : edges_) {
    if (edge.cost > 0) incoming[edge.callee].push_back(&edge);
  }
  for (const uint32_t function : order_) {
    int64_t used = self[function];
    for (uint32_t at = first_edges_[function]; at < first_edges_[function + 1]; ++at) used += edges_[at].cost;
    int64_t offered = 0;
    for (const Edge* edge : incoming[function]) offered += edge->cost;
    root_costs_[function] = std::max<int64_t>(used - offered, 0);
    if (offered <= used) continue;
    // Rounding running sums makes the parts add up.
    int64_t running = 0;
    int64_t granted = 0;
    for (Edge* edge : incoming[function]) {
      running += edge->cost;
      edge->cost = scale(running, used, offered) - granted;
      granted += edge->cost;
    }
  }
}

}  // namespace profconv::expand
