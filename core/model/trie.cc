#include "core/model/trie.h"

#include <utility>

#include "core/base/error.h"

namespace profconv {

uint32_t Trie::add_fork(size_t slot, uint32_t parent, uint32_t key) {
  const uint32_t node = append(parent, key);
  forks_[slot] = {parent, key, node};
  if (++fork_count_ * 2 > forks_.size()) {
    const std::vector<Fork> old = std::exchange(forks_, std::vector<Fork>(forks_.size() * 2));
    mask_ = forks_.size() - 1;
    --shift_;
    for (const Fork& fork : old) {
      if (fork.node == 0) continue;
      size_t free = first_slot(fork.parent, fork.key);
      while (forks_[free].node != 0) free = (free + 1) & mask_;
      forks_[free] = fork;
    }
  }
  return node;
}

void Trie::grow_nodes() {
  constexpr size_t kMostNodes = size_t{1} << 30;
  if (nodes_.size() >= kMostNodes) throw Error("the stacks exceed the limit of 2^30 distinct frames");
  // Pages that are never touched cost nothing, while each move does.
  nodes_.reserve(nodes_.size() * 4);
}

}  // namespace profconv
