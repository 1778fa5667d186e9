#include "core/model/trie.h"

#include <algorithm>

#include "core/base/error.h"

namespace profconv {

uint32_t Trie::add_first_fork(Node link) {
  if (link.key >= first_forks_.size()) first_forks_.resize(link.key + link.key / 8 + 16);
  first_forks_[link.key] = {link.parent, append(link)};
  return size() - 1;
}

uint32_t Trie::add_fork(Fork& empty, Node link) {
  const uint32_t node = append(link);
  forks_.fill(empty, {link, node});
  return node;
}

void Trie::grow_nodes() {
  constexpr size_t kMostNodes = size_t{1} << 30;
  if (nodes_.size() >= kMostNodes) throw Error("the stacks exceed the limit of 2^30 distinct frames");
  // Pages that are never touched cost nothing, while each move does.
  nodes_.reserve(std::max<size_t>(nodes_.size() * 4, 256));
}

}  // namespace profconv
