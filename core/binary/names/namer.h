#pragma once

#include <memory>
#include <vector>

#include "core/binary/binary_store.h"
#include "core/binary/code_frame.h"

namespace profconv {

// Names the code of one module. For any thread.
class Namer {
 public:
  virtual ~Namer() = default;
  // Appends the frames at a location's offset, outermost first; always at least one.
  virtual Gap name(uint64_t offset, Detail detail, std::vector<CodeFrame>& frames) const = 0;
  // Whether its source has grown since it was read, as those of a running JIT do.
  virtual bool is_stale() const { return false; }
};

struct FoundNamer {
  std::shared_ptr<const Namer> namer;    // Null if there is no source of names.
  Absence absence = Absence::kStripped;  // Why code is left without one.
};

// Slow: this is work for a job.
FoundNamer find_namer(const WantedBinary& wanted);

// What find_namer() chooses among.
FoundNamer find_kernel_namer(const WantedBinary& wanted);
FoundNamer find_jit_namer(const WantedBinary& wanted);
// Offsets count from the symbol `anchor`, or from link-time address 0 if that is empty. Null if there is no
// such symbol. Without an anchor, they are file offsets.
std::shared_ptr<const Namer> make_elf_namer(const std::shared_ptr<const Binary>& binary,
                                            std::optional<std::string_view> anchor);

}  // namespace profconv
