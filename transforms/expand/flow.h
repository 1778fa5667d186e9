#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace profconv::expand {

// The cost of one event as it flows through a call graph, without cycles and with nothing lost on the way:
// what enters a function, from its callers or as a root, is its self cost plus what it passes on.
class Flow {
 public:
  struct Edge {
    uint32_t caller;
    uint32_t callee;
    int64_t cost;
  };

  // No cost is negative, and the edges are sorted by caller. They keep their places, and only shrink.
  Flow(std::span<const int64_t> self, std::vector<Edge> edges);

  const std::vector<Edge>& edges() const { return edges_; }
  // The edges from a function are those from first_edge(function) to first_edge(function + 1).
  uint32_t first_edge(uint32_t function) const { return first_edges_[function]; }
  int64_t root_cost(uint32_t function) const { return root_costs_[function]; }
  const std::vector<uint32_t>& callees_first() const { return order_; }

 private:
  void cancel_cycles();
  void balance(std::span<const int64_t> self);

  std::vector<Edge> edges_;
  std::vector<uint32_t> first_edges_;
  std::vector<uint32_t> order_;
  std::vector<int64_t> root_costs_;
};

}  // namespace profconv::expand
