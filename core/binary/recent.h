#pragma once

#include <algorithm>
#include <list>
#include <mutex>
#include <utility>

namespace profconv {

// Keeps the values that were asked for most recently, so that the conversions of a batch share them. For any
// thread. Values are made under the lock, so they should put off their real work.
template <class Key, class Value>
class Recent {
 public:
  // Never destroyed: unmapping and freeing would only delay the end of the process.
  static Recent& instance() {
    static Recent& recent = *new Recent;
    return recent;
  }

  template <class Make>
  Value get(const Key& key, Make&& make) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(entries_, key, &std::pair<Key, Value>::first);
    if (found != entries_.end()) {
      entries_.splice(entries_.begin(), entries_, found);
    } else {
      entries_.emplace_front(key, make());
      if (entries_.size() > kCapacity) entries_.pop_back();
    }
    return entries_.front().second;
  }

 private:
  static constexpr size_t kCapacity = 128;
  std::mutex mutex_;
  std::list<std::pair<Key, Value>> entries_;
};

}  // namespace profconv
