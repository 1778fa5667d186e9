#include "core/binary/symbols/text_tables.h"

#include <unistd.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/words.h"
#include "core/io/decode.h"
#include "core/io/line_reader.h"

namespace profconv {
namespace {

// kallsyms has no sizes. This keeps a symbol from reaching far across a gap.
constexpr uint64_t kLongestKernelFunction = uint64_t{256} << 10;
constexpr size_t kManyKernelSymbols = 250'000;

std::optional<uint64_t> take_hex(std::string_view& line) {
  const std::string_view word = take_word(line);
  return parse_integer<uint64_t>(word.substr(word.starts_with("0x") ? 2 : 0), 16);
}

// Reads and does not map, since /proc cannot be mapped.
template <class Visit>
void for_each_line(const std::string& path, Visit&& visit) {
  const Descriptor file = open_regular_file(path);
  const auto produce = [&](char* buffer, size_t capacity) -> size_t {
    return std::max<ssize_t>(read(file.get(), buffer, capacity), 0);
  };
  try {
    Input input = decoded(Input(produce, path));
    for (LineReader lines(input); const std::optional<std::string_view> line = lines.next();) visit(*line);
  } catch (const Error& error) {
    // What was lost shows as code without a name, which the summary of missing names reports.
    if (error.kind() != Error::Kind::kDamage) throw;
  }
}

}  // namespace

Kallsyms::Kallsyms(const std::string& path) {
  using Binding = SymbolTable::Binding;
  kernel.reserve(kManyKernelSymbols);
  bool has_symbols = false;
  bool has_addresses = false;
  for_each_line(path, [&](std::string_view line) {
    const std::optional<uint64_t> address = take_hex(line);
    const std::string_view type = take_word(line);
    const std::string_view name = take_word(line);
    if (!address || type.size() != 1 || name.empty() || name.starts_with('$')) return;
    has_symbols = true;
    if (*address == 0) return;
    has_addresses = true;
    const bool is_code = (type == "t" || type == "T" || type == "w" || type == "W") && name != "_etext" &&
                         name != "_einittext";
    const bool is_in_module = line.starts_with('[') && line.ends_with(']');
    if (is_in_module && !is_code) return;
    (is_in_module ? modules[std::string(line.substr(1, line.size() - 2))] : kernel)
        .add(name, {.address = *address,
                    .size = is_code ? kLongestKernelFunction : 0,
                    .binding = type == "T"   ? Binding::kGlobal
                               : type == "W" ? Binding::kWeak
                                             : Binding::kLocal,
                    .is_open = true});
  });
  is_zeroed = has_symbols && !has_addresses;
  kernel.seal();
  for (auto& [name, table] : modules) table.seal();
}

void read_perf_map(const std::string& path,
                   const std::function<void(uint64_t, uint64_t, std::string_view)>& add) {
  for_each_line(path, [&](std::string_view line) {
    const std::optional<uint64_t> address = take_hex(line);
    const std::optional<uint64_t> size = take_hex(line);
    if (address && size && !line.empty()) add(*address, *size, line);
  });
}

}  // namespace profconv
