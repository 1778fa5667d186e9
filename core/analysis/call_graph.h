#pragma once

#include <span>
#include <vector>

#include "core/analysis/call_tree.h"

namespace profconv {

// Self and inclusive cost per key, and the cost of the calls between keys, for one weight.
struct CallGraph {
  struct Node {
    int64_t self = 0;
    int64_t total = 0;  // Recursion counts once.
    int64_t calls = 0;  // Only where `has_call_counts`.
    bool is_present = false;
  };
  struct Edge {
    uint32_t caller;
    uint32_t callee;
    // From stacks: charged where the callee first appears, so that incoming edges add up to its total.
    int64_t cost = 0;
    // From stacks: the number of samples on the edge, each time it occurs.
    int64_t calls = 0;
  };
  enum class Edges { kWithout, kWith };

  std::vector<Node> nodes;  // By key. Keys past the end do not occur.
  std::vector<Edge> edges;  // In no order that output may follow.
  int64_t total = 0;
  bool has_call_counts = false;

  static CallGraph from_tree(const CallTree& tree, const Weight& weight, Edges edges);
  // From the rows of graph batches.
  static CallGraph from_graph_rows(const Profile& profile, std::span<const Sample> rows, const TreeKeys& keys,
                                   const Weight& weight);

  Node node(uint32_t key) const { return key < nodes.size() ? nodes[key] : Node{}; }
};

}  // namespace profconv
