#pragma once

#include <optional>
#include <vector>

#include "core/model/profile.h"

namespace profconv {

// Computes something of a stack from the same thing of its parent, once per distinct stack and without
// recursion. This is what makes stages cost an array read per sample.
template <class State>
class StackMemo {
 public:
  explicit StackMemo(State of_empty_stack = {}) { states_[StackId::kEmpty] = of_empty_stack; }

  // `step(State of the parent, LocationId)` gives the state of a stack. It may add stacks.
  template <class Step>
  State get(const Profile& profile, StackId stack, Step&& step) {
    for (; !states_[stack]; stack = profile.parent(stack)) pending_.push_back(stack);
    State state = *states_[stack];
    for (; !pending_.empty(); pending_.pop_back()) {
      state = step(state, profile.leaf(pending_.back()));
      states_[pending_.back()] = state;
    }
    return state;
  }

 private:
  IdMap<StackId, std::optional<State>> states_;
  std::vector<StackId> pending_;
};

}  // namespace profconv
