#include "core/base/name_syntax.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace profconv {
namespace {

constexpr size_t kNone = std::string_view::npos;

bool is_one_of(char c, std::string_view choices) { return choices.find(c) != kNone; }

bool is_word_character(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || c == '_' || byte >= 0x80;
}

// The length of a name such as "operator<<" at `at`, with the blank before its template arguments; else 0.
size_t operator_size(std::string_view name, size_t at) {
  constexpr std::string_view kWord = "operator";
  if (!name.substr(at).starts_with(kWord) || (at > 0 && is_word_character(name[at - 1]))) return 0;
  constexpr std::array<std::string_view, 13> kSigns = {
      "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "()", "[]", "<", ">"};
  const std::string_view rest = name.substr(at + kWord.size());
  const auto* sign = std::ranges::find_if(kSigns, [&](std::string_view s) { return rest.starts_with(s); });
  const size_t size =
      sign != kSigns.end() ? sign->size() : std::min(rest.find_first_not_of("+-*/%^&|~!="), rest.size());
  return size == 0 ? 0 : kWord.size() + size + (rest.substr(size).starts_with(" <") ? 1 : 0);
}

// What a '<' opens is part of the name in Rust's "<T as Trait>::f" and "slice::<impl [T]>::f", in GCC's
// "f()::<lambda()>", and in Java's and Python's "<init>" and "<module>".
bool opens_arguments(std::string_view name, size_t at) {
  if (at == 0 || name[at] == '{') return false;
  if (is_word_character(name[at - 1]) || name[at - 1] == ']') return true;
  if (name[at] != '<') return is_one_of(name[at - 1], ">)");
  constexpr std::array<std::string_view, 5> kNames = {"<impl ", "<lambda", "<unnamed", "<init>", "<clinit>"};
  return name.substr(0, at).ends_with("::") && std::ranges::none_of(kNames, [&](std::string_view start) {
           return name.substr(at).starts_with(start);
         });
}

std::string_view without_rust_hash(std::string_view name) {
  constexpr size_t kDigits = 16;
  const size_t at = name.rfind("::h");
  const bool has_hash = at != kNone && name.size() == at + 3 + kDigits &&
                        name.find_first_not_of("0123456789abcdef", at + 3) == kNone;
  return has_hash ? name.substr(0, at) : name;
}

}  // namespace

std::vector<Brackets> bracket_pairs(std::string_view name) {
  std::vector<Brackets> pairs;
  std::vector<size_t> unclosed;
  const auto is_within_angles = [&] { return !unclosed.empty() && name[pairs[unclosed.back()].open] == '<'; };
  const auto close = [&](size_t at) {
    pairs[unclosed.back()].close = at;
    unclosed.pop_back();
  };
  size_t operator_end = kNone;
  for (size_t at = 0; at < name.size(); ++at) {
    if (const size_t size = operator_size(name, at); size > 0) {
      operator_end = at + size;
      at = operator_end - 1;
    } else if (is_one_of(name[at], "<([{")) {
      unclosed.push_back(pairs.size());
      pairs.push_back({at, kNone, at == operator_end || opens_arguments(name, at)});
    } else if (name[at] == '>') {
      if (is_within_angles() && name[at - 1] != '-') close(at);
    } else if (is_one_of(name[at], ")]}")) {
      // Those were comparisons.
      while (is_within_angles()) unclosed.pop_back();
      if (!unclosed.empty()) close(at);
    }
  }
  std::erase_if(pairs, [](const Brackets& pair) { return pair.close == kNone; });
  return pairs;
}

std::string with_arguments_elided(std::string_view name, size_t kept_levels, std::string_view gap) {
  std::string shorter;
  size_t copied = 0;
  std::vector<size_t> kept_until;
  for (const auto& [open, close, holds_arguments] : bracket_pairs(name)) {
    // Nothing is gained on "<T>", and "_[k]" is a mark of collapsed stacks.
    if (!holds_arguments || open < copied || close - open <= 2) continue;
    while (!kept_until.empty() && kept_until.back() < open) kept_until.pop_back();
    if (kept_until.size() < kept_levels) {
      kept_until.push_back(close);
    } else {
      shorter.append(name.substr(copied, open + 1 - copied)).append(gap);
      copied = close;
    }
  }
  return shorter.append(name.substr(copied));
}

std::string without_template_arguments(std::string_view name) {
  name = without_rust_hash(name);
  std::string shorter;
  size_t copied = 0;
  for (const auto& [open, close, holds_arguments] : bracket_pairs(name)) {
    if (!holds_arguments || open < copied || name[open] != '<') continue;
    std::string_view before = name.substr(copied, open - copied);
    if (before.ends_with("::")) before.remove_suffix(2);
    if (before.ends_with(' ')) before.remove_suffix(1);
    shorter += before;
    copied = close + 1;
  }
  shorter += name.substr(copied);
  return shorter.empty() ? std::string(name) : shorter;
}

}  // namespace profconv
