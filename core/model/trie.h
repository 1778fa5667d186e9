#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace profconv {

// Interns paths of 32-bit keys. Node 0 is the empty path, and parents come before their children.
//
// The new end of a path is appended as a run of nodes, each right after its parent. Such nodes are found
// by looking next door, so the hash table holds only the forks: at most one per distinct path.
class Trie {
 public:
  Trie() : nodes_(1), forks_(kFirstCapacity) {}

  uint32_t child(uint32_t parent, uint32_t key) {
    const uint32_t next = parent + 1;
    if (next == nodes_.size()) return append(parent, key);
    if (nodes_[next].parent == parent && nodes_[next].key == key) return next;
    for (size_t slot = first_slot(parent, key);; slot = (slot + 1) & mask_) {
      const Fork& fork = forks_[slot];
      if (fork.node == 0) return add_fork(slot, parent, key);
      if (fork.parent == parent && fork.key == key) return fork.node;
    }
  }

  uint32_t parent(uint32_t node) const { return nodes_[node].parent; }
  uint32_t key(uint32_t node) const { return nodes_[node].key; }
  uint32_t size() const { return static_cast<uint32_t>(nodes_.size()); }

 private:
  static constexpr size_t kFirstCapacity = 256;
  struct Node {
    uint32_t parent = 0;
    uint32_t key = 0;
  };
  struct Fork {
    uint32_t parent = 0;
    uint32_t key = 0;
    uint32_t node = 0;
  };

  size_t first_slot(uint32_t parent, uint32_t key) const {
    return (((uint64_t{parent} << 32 | key) * 0x9e3779b97f4a7c15) >> shift_);
  }
  uint32_t append(uint32_t parent, uint32_t key) {
    if (nodes_.size() == nodes_.capacity()) [[unlikely]] {
      grow_nodes();
    }
    nodes_.push_back({parent, key});
    return size() - 1;
  }
  uint32_t add_fork(size_t slot, uint32_t parent, uint32_t key);
  void grow_nodes();

  std::vector<Node> nodes_;
  std::vector<Fork> forks_;
  size_t fork_count_ = 0;
  size_t mask_ = kFirstCapacity - 1;
  int shift_ = 64 - __builtin_ctzl(kFirstCapacity);
};

}  // namespace profconv
