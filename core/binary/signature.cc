#include "core/binary/signature.h"

#include <algorithm>

#include "core/binary/demangle.h"

namespace profconv {

std::string signature_of(std::string_view symbol) {
  if (!symbol.starts_with("_Z")) return {};
  const size_t suffix = std::min(symbol.find_first_of(".@"), symbol.size());
  // The scope of a local variable is spelled with the function's parameters, and without its return type.
  std::string text = demangle("_ZZ" + std::string(symbol.substr(2, suffix - 2)) + "E1x");
  constexpr std::string_view kVariable = "::x";
  if (!text.ends_with(kVariable) || text.find('(') == std::string::npos) return {};
  text.resize(text.size() - kVariable.size());
  return text.append(symbol.substr(suffix));
}

}  // namespace profconv
