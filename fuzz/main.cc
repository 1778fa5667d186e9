// libFuzzer's entry point. The name that the program is called by, fuzz-TARGET, picks the target.

#include <cerrno>
#include <cstdint>

#include "fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view name = program_invocation_short_name;
  profconv::fuzz::run_target(name.substr(name.find('-') + 1), {reinterpret_cast<const char*>(data), size});
  return 0;
}
