#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/analysis/weight.h"
#include "core/model/profile.h"
#include "core/model/sample.h"
#include "core/model/trie.h"

namespace profconv {

// What the nodes of a call tree are. Keys are the caller's own numbering: of functions, lines, names, ...
struct TreeKeys {
  // The key of `location`'s frame number `depth`, of which 0 is the outermost. Asked once for each.
  std::function<uint32_t(LocationId location, size_t depth)> frame;
  // Optional: a key to put above a row's stack, such as its command.
  std::function<std::optional<uint32_t>(const Sample& row)> root = {};

  // raw(FunctionId) of the function that views show; see ShownFunctions.
  static TreeKeys functions(Profile& profile, bool keeps_addresses);
};

// Rows' stacks merged by key, with a node per inline frame. Node 0 is the root, above all frames, and
// parents come before their children. A row without a stack counts as one frame, "[unknown]".
//
// It holds the shape only; costs are arrays by node, so one tree serves every event.
class CallTree {
 public:
  // The rows must outlive the tree.
  CallTree(const Profile& profile, std::span<const Sample> rows, const TreeKeys& keys);

  uint32_t size() const { return trie_.size(); }
  uint32_t parent(uint32_t node) const { return trie_.parent(node); }
  uint32_t key(uint32_t node) const { return trie_.key(node); }
  // In order of first appearance.
  std::span<const uint32_t> children(uint32_t node) const {
    if (first_child_.empty()) index_children();
    return {children_.data() + first_child_[node], children_.data() + first_child_[node + 1]};
  }
  // Where the stack of rows[index] ends.
  uint32_t node_of_row(size_t index) const { return row_nodes_[index]; }

  std::vector<int64_t> self_costs(const Weight& weight) const;
  // Each node's self cost plus that of all below it.
  std::vector<int64_t> total_costs(std::vector<int64_t> self) const;

  // Calls enter(node) and leave(node) depth first, for all nodes but the root.
  template <class Enter, class Leave>
  void walk(Enter&& enter, Leave&& leave) const {
    std::vector<std::span<const uint32_t>> pending = {children(0)};
    uint32_t node = 0;
    while (node != 0 || !pending.back().empty()) {
      if (pending.back().empty()) {
        pending.pop_back();
        leave(node);
        node = parent(node);
      } else {
        node = pending.back().front();
        pending.back() = pending.back().subspan(1);
        enter(node);
        pending.push_back(children(node));
      }
    }
  }

  // For each node, whether no node above it has the same `identity[key]`; without `identity`, the same key.
  // Inclusive costs count only these nodes, so that recursion counts once.
  std::vector<bool> outermost_nodes(std::span<const uint32_t> identity = {}) const;

 private:
  void index_children() const;

  std::span<const Sample> rows_;
  Trie trie_;
  std::vector<uint32_t> row_nodes_;
  mutable std::vector<uint32_t> first_child_;
  mutable std::vector<uint32_t> children_;
};

}  // namespace profconv
