#include "core/analysis/call_tree.h"

#include <algorithm>
#include <numeric>

#include "core/analysis/shown_functions.h"
#include "core/base/counting_sort.h"

namespace profconv {
namespace {

// Remembers the keys of each location's frames.
class LocationKeys {
 public:
  LocationKeys(const Profile& profile, const TreeKeys& keys) : profile_(profile), keys_(keys) {}

  uint32_t descend(Trie& trie, uint32_t node, LocationId location) {
    Entry& entry = entries_[location];
    if (entry.count == 0) entry = look_up(location);
    if (entry.count == 1) return trie.child(node, entry.first);
    for (uint32_t i = 0; i < entry.count; ++i) node = trie.child(node, chains_[entry.first + i]);
    return node;
  }

 private:
  struct Entry {
    uint32_t first = 0;  // The key itself if there is one; else its place in chains_.
    uint32_t count = 0;
  };

  Entry look_up(LocationId location) {
    const uint32_t count = profile_.frames(location).size();
    if (count == 1) return {keys_.frame(location, 0), 1};
    const uint32_t first = chains_.size();
    for (size_t depth = 0; depth < count; ++depth) chains_.push_back(keys_.frame(location, depth));
    return {first, count};
  }

  const Profile& profile_;
  const TreeKeys& keys_;
  IdMap<LocationId, Entry> entries_;
  std::vector<uint32_t> chains_;
};

}  // namespace

TreeKeys TreeKeys::functions(Profile& profile, bool keeps_addresses) {
  return {[&profile, shown = ShownFunctions(profile, keeps_addresses)](LocationId location,
                                                                       size_t depth) mutable {
    return raw(shown(profile.frames(location)[depth].function));
  }};
}

CallTree::CallTree(const Profile& profile, std::span<const Sample> rows, const TreeKeys& keys)
    : rows_(rows), row_nodes_(rows.size()) {
  // A stack's node depends on the root above it. Taking the rows root by root lets one array remember it.
  for (uint32_t row = 0; keys.root && row < rows.size(); ++row) {
    if (const auto key = keys.root(rows[row])) row_nodes_[row] = trie_.child(0, *key);
  }
  const auto order = counting_order(rows.size(), trie_.size(), [&](uint32_t row) { return row_nodes_[row]; });

  LocationKeys location_keys(profile, keys);
  std::vector<uint32_t> stack_nodes(profile.stack_count());
  std::vector<StackId> pending;
  uint32_t root = 0;
  uint32_t first_node_of_root = trie_.size();
  for (const uint32_t row : order) {
    if (row_nodes_[row] != root) {
      root = row_nodes_[row];
      first_node_of_root = trie_.size();
    }
    StackId stack = rows[row].stack;
    if (stack == StackId::kEmpty) pending.push_back(stack);
    for (; stack != StackId::kEmpty && stack_nodes[raw(stack)] < first_node_of_root;
         stack = profile.parent(stack)) {
      pending.push_back(stack);
    }
    uint32_t node = stack == StackId::kEmpty ? root : stack_nodes[raw(stack)];
    for (; !pending.empty(); pending.pop_back()) {
      node = location_keys.descend(trie_, node, profile.leaf(pending.back()));
      stack_nodes[raw(pending.back())] = node;
    }
    row_nodes_[row] = node;
  }
}

void CallTree::index_children() const {
  first_child_.assign(size() + 2, 0);
  for (uint32_t node = 1; node < size(); ++node) ++first_child_[parent(node) + 2];
  std::partial_sum(first_child_.begin(), first_child_.end(), first_child_.begin());
  children_.resize(size() - 1);
  for (uint32_t node = 1; node < size(); ++node) children_[first_child_[parent(node) + 1]++] = node;
}

std::vector<int64_t> CallTree::self_costs(const Weight& weight) const {
  std::vector<int64_t> self(size());
  for (size_t row = 0; row < rows_.size(); ++row) self[row_nodes_[row]] += weight.of(rows_[row]);
  return self;
}

std::vector<int64_t> CallTree::total_costs(std::vector<int64_t> self) const {
  for (uint32_t node = size() - 1; node > 0; --node) self[parent(node)] += self[node];
  return self;
}

std::vector<bool> CallTree::outermost_nodes(std::span<const uint32_t> identity) const {
  std::vector<bool> is_outermost(size());
  std::vector<uint32_t> open;
  const auto open_count = [&](uint32_t node) -> uint32_t& {
    const uint32_t id = identity.empty() ? key(node) : identity[key(node)];
    if (id >= open.size()) open.resize(id + id / 2 + 1);
    return open[id];
  };
  walk([&](uint32_t node) { is_outermost[node] = open_count(node)++ == 0; },
       [&](uint32_t node) { --open_count(node); });
  return is_outermost;
}

}  // namespace profconv
