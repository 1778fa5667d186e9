#include "core/binary/symbols/text_tables.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/binary/this_machine.h"
#include "core/io/decode.h"
#include "core/io/line_reader.h"

namespace profconv {
namespace {

// kallsyms has no sizes. No function is longer than this, but the gap after the last one is.
constexpr uint64_t kLongestKernelFunction = uint64_t{256} << 10;

bool is_blank(char c) { return c == ' ' || c == '\t'; }

void skip_blanks(std::string_view& line) {
  while (!line.empty() && is_blank(line.front())) line.remove_prefix(1);
}

std::string_view take_word(std::string_view& line) {
  skip_blanks(line);
  const std::string_view word(line.begin(), std::find_if(line.begin(), line.end(), is_blank));
  line.remove_prefix(word.size());
  skip_blanks(line);
  return word;
}

std::optional<uint64_t> take_hex(std::string_view& line) {
  const std::string_view word = take_word(line);
  return parse_integer<uint64_t>(word.substr(word.starts_with("0x") ? 2 : 0), 16);
}

}  // namespace

std::string read_table_text(const std::string& path) {
  const std::string bytes = this_machine::read_file(path);
  try {
    return std::string(decoded(Input(bytes, path)).peek_all());
  } catch (const Error&) {
    return {};
  }
}

Kallsyms::Kallsyms(std::string_view text) {
  using Binding = SymbolTable::Binding;
  bool has_symbols = false;
  bool has_addresses = false;
  while (!text.empty()) {
    std::string_view line = take_line(text);
    const std::optional<uint64_t> address = take_hex(line);
    const std::string_view type = take_word(line);
    const std::string_view name = take_word(line);
    if (!address || type.size() != 1 || name.empty() || name.starts_with('$')) continue;
    has_symbols = true;
    if (*address == 0) continue;
    has_addresses = true;
    const bool is_code = (type == "t" || type == "T" || type == "w" || type == "W") && name != "_etext" &&
                         name != "_einittext";
    const bool is_in_module = line.starts_with('[') && line.ends_with(']');
    if (is_in_module && !is_code) continue;
    (is_in_module ? modules[std::string(line.substr(1, line.size() - 2))] : kernel)
        .add(name, {.address = *address,
                    .size = is_code ? kLongestKernelFunction : 0,
                    .binding = type == "T"   ? Binding::kGlobal
                               : type == "W" ? Binding::kWeak
                                             : Binding::kLocal,
                    .is_open = true});
  }
  is_zeroed = has_symbols && !has_addresses;
  kernel.seal();
  for (auto& [name, table] : modules) table.seal();
}

std::vector<PerfMapEntry> parse_perf_map(std::string_view text) {
  std::vector<PerfMapEntry> entries;
  while (!text.empty()) {
    std::string_view line = take_line(text);
    const std::optional<uint64_t> address = take_hex(line);
    const std::optional<uint64_t> size = take_hex(line);
    if (address && size && !line.empty()) entries.push_back({*address, *size, line});
  }
  return entries;
}

}  // namespace profconv
