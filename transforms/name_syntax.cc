#include "transforms/name_syntax.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace profconv {
namespace {

bool is_word_character(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || c == '_' || byte >= 0x80;
}

// What a '<' opens is part of the name in Rust's "<T as Trait>::f" and "slice::<impl [T]>::f", in GCC's
// "f()::<lambda()>", and in Java's and Python's "<init>" and "<module>".
bool opens_arguments(std::string_view name, size_t at) {
  if (at == 0) return false;
  if (is_word_character(name[at - 1]) || name[at - 1] == ']') return true;
  constexpr std::array<std::string_view, 5> kNames = {"<impl ", "<lambda", "<unnamed", "<init>", "<clinit>"};
  return name.substr(0, at).ends_with("::") && std::ranges::none_of(kNames, [&](std::string_view start) {
           return name.substr(at).starts_with(start);
         });
}

std::string_view without_rust_hash(std::string_view name) {
  constexpr size_t kDigits = 16;
  const size_t at = name.rfind("::h");
  const bool has_hash = at != std::string_view::npos && name.size() == at + 3 + kDigits &&
                        name.find_first_not_of("0123456789abcdef", at + 3) == std::string_view::npos;
  return has_hash ? name.substr(0, at) : name;
}

}  // namespace

size_t operator_size(std::string_view name, size_t at) {
  constexpr std::string_view kWord = "operator";
  if (!name.substr(at).starts_with(kWord) || (at > 0 && is_word_character(name[at - 1]))) return 0;
  constexpr std::array<std::string_view, 12> kSigns = {"<=>", "<<=", ">>=", "->*", "<<", ">>",
                                                       "<=",  ">=",  "->",  "()",  "<",  ">"};
  for (const std::string_view sign : kSigns) {
    if (name.substr(at + kWord.size()).starts_with(sign)) return kWord.size() + sign.size();
  }
  const size_t end = std::min(name.find_first_not_of("+-*/%^&|~!=", at + kWord.size()), name.size());
  return end - at > kWord.size() ? end - at : 0;
}

std::optional<size_t> closing_bracket(std::string_view name, size_t at) {
  constexpr std::string_view kOpening = "<([{";
  constexpr std::string_view kClosing = ">)]}";
  if (kOpening.find(name[at]) == std::string_view::npos) return std::nullopt;
  // Within other brackets, '<' and '>' may be comparisons, and need no counting.
  size_t angles = 0;
  size_t others = 0;
  for (; at < name.size(); ++at) {
    const char c = name[at];
    if (const size_t size = operator_size(name, at); size > 0) {
      at += size - 1;
    } else if (c == '<' || c == '>') {
      if (others == 0 && !(c == '>' && name[at - 1] == '-')) angles = c == '<' ? angles + 1 : angles - 1;
    } else if (kOpening.find(c) != std::string_view::npos) {
      ++others;
    } else if (kClosing.find(c) != std::string_view::npos && others-- == 0) {
      return std::nullopt;
    }
    if (angles == 0 && others == 0) return at;
  }
  return std::nullopt;
}

std::string without_template_arguments(std::string_view name) {
  name = without_rust_hash(name);
  std::string shorter;
  size_t operator_end = 0;
  for (size_t at = 0; at < name.size(); ++at) {
    if (const size_t size = operator_size(name, at); size > 0) {
      shorter += name.substr(at, size);
      at += size - 1;
      if (name.substr(at + 1).starts_with(" <")) ++at;
      operator_end = at + 1;
    } else if (name[at] == '<' && ((at == operator_end && at > 0) || opens_arguments(name, at))) {
      const auto end = closing_bracket(name, at);
      if (!end) return shorter.append(name.substr(at));
      if (shorter.ends_with("::")) shorter.resize(shorter.size() - 2);
      at = *end;
    } else {
      shorter += name[at];
    }
  }
  return shorter.empty() ? std::string(name) : shorter;
}

}  // namespace profconv
