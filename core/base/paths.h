#pragma once

#include <string_view>

namespace profconv {

// The kernel marks the path of a mapped file that has been unlinked.
constexpr std::string_view without_deleted_mark(std::string_view path) {
  constexpr std::string_view kMark = " (deleted)";
  return path.ends_with(kMark) ? path.substr(0, path.size() - kMark.size()) : path;
}

// The part of an output's name that says what it holds.
constexpr std::string_view without_compression_suffix(std::string_view name) {
  return name.ends_with(".gz") || name.ends_with(".zst") ? name.substr(0, name.rfind('.')) : name;
}

}  // namespace profconv
