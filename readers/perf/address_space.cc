#include "readers/perf/address_space.h"

namespace profconv::perf {

void AddressSpace::add(const Mapping& mapping) {
  if (mapping.end <= mapping.start) return;
  using Map = std::map<uint64_t, Mapping>;
  if (by_start_.use_count() != 1)
    by_start_ = by_start_ ? std::make_shared<Map>(*by_start_) : std::make_shared<Map>();
  recent_.fill(&kNothing);

  auto old = by_start_->lower_bound(mapping.start);
  if (old != by_start_->begin() && std::prev(old)->second.end > mapping.start) --old;
  while (old != by_start_->end() && old->first < mapping.end) {
    Mapping head = old->second;
    Mapping tail = head;
    old = by_start_->erase(old);
    head.end = mapping.start;
    tail.start = mapping.end;
    if (head.start < head.end) by_start_->emplace(head.start, head);
    if (tail.start < tail.end) by_start_->emplace(tail.start, tail);
  }
  by_start_->emplace(mapping.start, mapping);
}

const Mapping* AddressSpace::search(uint64_t address) const {
  if (!by_start_) return nullptr;
  auto found = by_start_->upper_bound(address);
  if (found == by_start_->begin() || !(--found)->second.contains(address)) return nullptr;
  recent_ = {&found->second, recent_[0]};
  return &found->second;
}

}  // namespace profconv::perf
