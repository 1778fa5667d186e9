#include "core/binary/debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>

#include <cstdlib>
#include <memory>

#include "core/base/error.h"
#include "core/io/file.h"

namespace profconv {
namespace {

// Loaded on demand: it brings in curl and some thirty other libraries, which would slow every start.
template <class Function>
Function* library_function(const char* name) {
  static void* const library = dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_LOCAL);
  void* function = library == nullptr ? nullptr : dlsym(library, name);
  if (function == nullptr) throw Error("--debuginfod needs libdebuginfod.so.1, which is not installed");
  return reinterpret_cast<Function*>(function);
}

}  // namespace

std::string fetch_from_debuginfod(const std::string& build_id, Fetched what) {
  const std::unique_ptr<debuginfod_client, decltype(&debuginfod_end)> client(
      library_function<decltype(debuginfod_begin)>("debuginfod_begin")(),
      library_function<decltype(debuginfod_end)>("debuginfod_end"));
  if (!client) return {};
  const auto find = library_function<decltype(debuginfod_find_debuginfo)>(
      what == Fetched::kExecutable ? "debuginfod_find_executable" : "debuginfod_find_debuginfo");
  char* path = nullptr;
  // A length of 0 says that the id is in hex.
  const Descriptor file(
      find(client.get(), reinterpret_cast<const unsigned char*>(build_id.c_str()), 0, &path));
  const std::unique_ptr<char, decltype(&free)> owner(path, free);
  return file && path != nullptr ? path : "";
}

}  // namespace profconv
