#include "writers/report/branches.h"

#include <algorithm>

namespace profconv::report {
namespace {

constexpr uint32_t kNoSlot = UINT32_MAX;

template <class Item>
void sort_largest_first(std::vector<Item>& items, const Groups& groups) {
  std::sort(items.begin(), items.end(), [&](const Item& a, const Item& b) {
    if (a.cost.rank() != b.cost.rank()) return a.cost.rank() > b.cost.rank();
    return groups.compare(a.group, b.group) < 0;
  });
}

void add_place(Branch& branch, uint32_t node, const Cost& cost) {
  branch.cost += cost;
  branch.places.push_back({node, cost});
}

}  // namespace

Branches::Branches(const Costs& costs, const Scale& scale)
    : groups_(costs.groups()), shape_(*costs.shape()), slots_(groups_.size(), kNoSlot) {
  const auto sum_side = [&](const Weight& weight) {
    Side side{costs.self_by_node(scale, weight), {}};
    side.total = shape_.tree.total_costs(side.self);
    return side;
  };
  now_ = sum_side(scale.weight);
  if (scale.baseline) base_ = sum_side(*scale.baseline);
}

std::vector<Branch> Branches::start(std::span<const uint32_t> groups, Start start) const {
  std::vector<uint32_t> slots(groups_.size(), kNoSlot);
  std::vector<Branch> branches;
  for (const uint32_t group : groups) {
    slots[group] = branches.size();
    branches.push_back({group});
  }
  for (uint32_t node = 1; node < shape_.tree.size(); ++node) {
    const uint32_t group = shape_.key(node);
    if (group == CallGraph::Shape::kSkipped || slots[group] == kNoSlot) continue;
    if (start == Start::kChildren && !shape_.is_outermost[node]) continue;
    const Cost cost = start == Start::kSelf ? self(node) : total(node);
    if (!cost.is_zero()) add_place(branches[slots[group]], node, cost);
  }
  return branches;
}

std::vector<Branch> Branches::step(const Branch& from, Direction direction) {
  const CallTree& tree = shape_.tree;
  std::vector<Branch> branches;
  const auto branch_of = [&](uint32_t group) -> Branch& {
    if (slots_[group] == kNoSlot) {
      slots_[group] = branches.size();
      branches.push_back({group});
    }
    return branches[slots_[group]];
  };
  const auto is_root = [&](uint32_t node) { return node == 0 || shape_.key(node) == CallGraph::Shape::kSkipped; };
  for (const Branch::Place& place : from.places) {
    if (direction == Direction::kCallers) {
      const uint32_t caller = tree.parent(place.node);
      if (!is_root(caller)) add_place(branch_of(shape_.key(caller)), caller, place.cost);
      continue;
    }
    for (const uint32_t callee : tree.children(place.node)) {
      if (total(callee).is_zero() && self(callee).is_zero()) continue;
      Branch& branch = branch_of(is_root(callee) ? tree.key(callee) : shape_.key(callee));
      add_place(branch, callee, total(callee));
      branch.self += self(callee);
    }
  }
  for (const Branch& branch : branches) slots_[branch.group] = kNoSlot;
  sort_largest_first(branches, groups_);
  return branches;
}

Calls::Calls(const Groups& groups, const Sums& sums)
    : groups_(groups), callers_(groups.size()), callees_(groups.size()) {
  const auto add = [&](const CallGraph::Edge& edge, Cost cost, int64_t count) {
    callers_[edge.callee].push_back({edge.caller, cost, count});
    callees_[edge.caller].push_back({edge.callee, cost, count});
  };
  for (const CallGraph::Edge& edge : sums.now.edges) add(edge, {edge.cost, 0}, edge.calls);
  for (const CallGraph::Edge& edge : sums.base.edges) add(edge, {0, edge.cost}, 0);
}

std::vector<Calls::Call> Calls::of(uint32_t group, Direction direction) const {
  std::vector<Call> sides = (direction == Direction::kCallers ? callers_ : callees_)[group];
  std::ranges::sort(sides, {}, &Call::group);
  std::vector<Call> calls;
  for (const Call& side : sides) {
    if (calls.empty() || calls.back().group != side.group) calls.push_back({side.group, {}, 0});
    calls.back().cost += side.cost;
    calls.back().count += side.count;
  }
  sort_largest_first(calls, groups_);
  return calls;
}

}  // namespace profconv::report
