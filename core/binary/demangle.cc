#include "core/binary/demangle.h"

#include <csetjmp>

#define HAVE_DECL_BASENAME 1  // Or libiberty declares it in a way that C++ rejects.
#include <libiberty/demangle.h>

#include "core/base/limits.h"

namespace profconv {
namespace {

// The C++ demangler keeps its tables on the stack, some 100 bytes for each byte of the symbol.
constexpr size_t kLongestSymbol = 8192;
constexpr std::string_view kPltSuffix = "@plt";

struct Result {
  std::string text;
  std::jmp_buf too_long;
};

// Back references let a short symbol stand for gigabytes, and libiberty offers no other way to stop.
void append(const char* piece, size_t size, void* opaque) {
  Result& result = *static_cast<Result*>(opaque);
  if (result.text.size() + size > limits::kNameBytes / 2) std::longjmp(result.too_long, 1);
  result.text.append(piece, size);
}

bool decode(const char* symbol, Result& result) {
  if (setjmp(result.too_long) != 0) return false;
  // Rust goes first, since its legacy symbols are valid C++ ones too.
  if (rust_demangle_callback(symbol, DMGL_NO_OPTS, append, &result) != 0) return true;
  result.text.clear();
  return cplus_demangle_v3_callback(symbol, DMGL_NO_RECURSE_LIMIT, append, &result) != 0;
}

}  // namespace

std::string demangle(std::string_view name) {
  if (!looks_mangled(name) || name.size() > kLongestSymbol) return std::string(name);
  std::string symbol(name.substr(0, name.find('@')));
  if (symbol.starts_with("__")) symbol.erase(0, 1);  // Mach-O puts an underscore before every symbol.
  Result result;
  if (!decode(symbol.c_str(), result) || result.text.empty()) return std::string(name);
  if (name.ends_with(kPltSuffix)) result.text += kPltSuffix;
  return std::move(result.text);
}

}  // namespace profconv
