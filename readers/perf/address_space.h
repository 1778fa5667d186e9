#pragma once

#include <array>
#include <map>
#include <memory>

#include "core/model/ids.h"

namespace profconv::perf {

struct Mapping {
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t bias = 0;  // Address minus module offset.
  ModuleId module{};
  FunctionId function{};  // Where the recording itself names the code, as it does for BPF programs.

  bool contains(uint64_t address) const { return address - start < end - start; }
};

// The mappings of a process. Copies share them until one changes, so a fork costs nothing.
class AddressSpace {
 public:
  // Replaces whatever it overlaps.
  void add(const Mapping& mapping);

  // Valid until the next add().
  const Mapping* find(uint64_t address) const {
    for (const Mapping* recent : recent_) {
      if (recent->contains(address)) return recent;
    }
    return search(address);
  }

 private:
  static constexpr Mapping kNothing{};
  const Mapping* search(uint64_t address) const;

  std::shared_ptr<std::map<uint64_t, Mapping>> by_start_;
  mutable std::array<const Mapping*, 2> recent_ = {&kNothing, &kNothing};
};

}  // namespace profconv::perf
