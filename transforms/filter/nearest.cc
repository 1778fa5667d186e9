#include "transforms/filter/nearest.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <tuple>

namespace profconv {
namespace {

constexpr size_t kNamesShown = 3;
// These bound the work per name, and the length of the message.
constexpr size_t kWantedBytes = 64;
constexpr size_t kNameBytes = 200;

int lower(char c) { return std::tolower(static_cast<unsigned char>(c)); }

// The fewest edits that make `wanted` a part of `name`: people leave out namespaces and versions.
size_t edits_to_part(std::string_view wanted, std::string_view name) {
  std::vector<size_t> edits(wanted.size() + 1);
  std::iota(edits.begin(), edits.end(), 0);
  size_t fewest = edits.back();
  for (const char c : name) {
    size_t diagonal = 0;
    for (size_t i = 1; i < edits.size(); ++i) {
      const size_t replaced = diagonal + (lower(wanted[i - 1]) == lower(c) ? 0 : 1);
      diagonal = edits[i];
      edits[i] = std::min({replaced, edits[i] + 1, edits[i - 1] + 1});
    }
    fewest = std::min(fewest, edits.back());
  }
  return fewest;
}

}  // namespace

std::string nearest_names(std::string_view wanted, std::vector<std::string_view> existing) {
  std::ranges::sort(existing);
  existing.erase(std::unique(existing.begin(), existing.end()), existing.end());
  std::vector<std::tuple<size_t, size_t, std::string_view>> ranked;
  ranked.reserve(existing.size());
  for (const std::string_view name : existing) {
    ranked.emplace_back(edits_to_part(wanted.substr(0, kWantedBytes), name.substr(0, kNameBytes)),
                        name.size(), name);
  }
  const size_t count = std::min(ranked.size(), kNamesShown);
  std::ranges::partial_sort(ranked, ranked.begin() + count);
  std::string text = count == 1 ? "the nearest is " : "the nearest are ";
  for (size_t i = 0; i < count; ++i) {
    const std::string_view name = std::get<2>(ranked[i]);
    text.append(i == 0 ? "'" : ", '").append(name.substr(0, kNameBytes));
    text += name.size() > kNameBytes ? "...'" : "'";
  }
  return text;
}

}  // namespace profconv
