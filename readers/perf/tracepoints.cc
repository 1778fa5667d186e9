#include "readers/perf/tracepoints.h"

#include <re2/re2.h>

#include <algorithm>
#include <bit>

#include "core/io/line_reader.h"

namespace profconv::perf {
namespace {

using Field = Tracepoint::Field;

// "field:char comm[16]; offset:8; size:16; signed:0;". Old kernels do not say whether it is signed.
std::optional<Field> parse_field(re2::StringPiece line) {
  static const RE2 kField(
      R"(\s*field(?: special)?:(.*\W)(\w+)(\[.*\])?;\s*offset:(\d+);\s*size:(\d+);(?:\s*signed:(\d+);)?)",
      RE2::Latin1);
  Field field;
  std::string type;
  std::string bounds;
  std::string is_signed;
  if (!RE2::FullMatch(line, kField, &type, &field.name, &bounds, &field.offset, &field.size, &is_signed) ||
      field.name.starts_with("common_")) {
    return std::nullopt;
  }
  const auto has = [&](std::string_view part) { return type.find(part) != std::string::npos; };
  const bool is_dynamic = type.starts_with("__data_loc");
  const bool is_relative = type.starts_with("__rel_loc");
  if (!bounds.empty() || has("[") || is_dynamic || is_relative) {
    if (!has("char") && !has("u8") && !has("s8")) return std::nullopt;
    field.kind = is_relative  ? Field::Kind::kRelativeText
                 : is_dynamic ? Field::Kind::kDynamicText
                              : Field::Kind::kText;
  } else {
    if (field.size > 8 || !std::has_single_bit(field.size)) return std::nullopt;
    field.kind = is_signed == "1" ? Field::Kind::kSigned : Field::Kind::kUnsigned;
  }
  return field;
}

// libtraceevent reads these texts too, but crashes on damaged ones.
void add_format(const std::string& system, std::string_view format, bool swap,
                std::map<uint64_t, Tracepoint>& tracepoints) {
  static const RE2 kHead(R"(^name: (\S+)\nID: (\d+)\n)", RE2::Latin1);
  std::string name;
  uint64_t id = 0;
  if (!RE2::PartialMatch({format.data(), format.size()}, kHead, &name, &id)) return;
  Tracepoint tracepoint{.name = system + ":" + name, .fields = {}, .swap = swap};
  for (format = format.substr(0, format.find("print fmt:")); !format.empty();) {
    const std::string_view line = take_line(format);
    if (auto field = parse_field({line.data(), line.size()})) tracepoint.fields.push_back(std::move(*field));
  }
  std::ranges::stable_sort(tracepoint.fields, {}, &Field::name);
  tracepoints.try_emplace(id, std::move(tracepoint));
}

std::string_view slice(std::string_view raw, uint64_t offset, uint64_t size) {
  return offset + size <= raw.size() ? raw.substr(offset, size) : std::string_view();
}

std::optional<int64_t> number_in(const Field& field, std::string_view raw, bool swap) {
  const std::string_view bytes = slice(raw, field.offset, field.size);
  const bool is_signed = field.kind == Field::Kind::kSigned;
  const auto read = [&]<class Signed>(Signed) -> int64_t {
    const auto value = load<Signed>(bytes.data(), swap);
    return is_signed ? int64_t{value}
                     : static_cast<int64_t>(static_cast<std::make_unsigned_t<Signed>>(value));
  };
  switch (bytes.size()) {
    case 1:
      return read(int8_t{});
    case 2:
      return read(int16_t{});
    case 4:
      return read(int32_t{});
    case 8:
      return read(int64_t{});
    default:
      return std::nullopt;
  }
}

std::string_view text_in(const Field& field, std::string_view raw, bool swap) {
  std::string_view text = slice(raw, field.offset, field.size);
  if (field.kind != Field::Kind::kText) {
    // The field holds the text's length and offset, in 16 bits each.
    const uint64_t place = number_in(field, raw, swap).value_or(0);
    const uint64_t base = field.kind == Field::Kind::kRelativeText ? field.offset + field.size : 0;
    text = slice(raw, base + (place & 0xffff), place >> 16 & 0xffff);
  }
  return text.substr(0, text.find('\0'));
}

}  // namespace

LabelSetId Tracepoint::labels(Profile& profile, std::string_view raw) const {
  std::vector<Label> labels;
  labels.reserve(fields.size());
  for (const Field& field : fields) {
    const StringId key = profile.add_string(field.name);
    if (field.kind >= Field::Kind::kText) {
      labels.push_back({.key = key, .text = profile.add_string(text_in(field, raw, swap))});
    } else if (const std::optional<int64_t> value = number_in(field, raw, swap)) {
      labels.push_back({.key = key, .number = *value, .is_number = true});
    }
  }
  return profile.add_labels(labels);
}

std::optional<int64_t> Tracepoint::number(std::string_view field_name, std::string_view raw) const {
  const auto field = std::ranges::find(fields, field_name, &Field::name);
  return field == fields.end() ? std::nullopt : number_in(*field, raw, swap);
}

void read_tracepoints(ByteReader data, std::map<uint64_t, Tracepoint>& tracepoints) {
  if (data.bytes(10) != "\x17\x08\x44tracing") data.fail("the tracing data has no magic");
  data.c_string();  // Version.
  data.skip(6);     // Byte order, size of long, page size.
  for (int header = 0; header < 2; ++header) {
    data.c_string();
    data.skip(data.u64());
  }
  const auto read_system = [&](const std::string& system) {
    for (uint32_t left = data.u32(); left > 0; --left) {
      add_format(system, data.bytes(data.u64()), data.swaps(), tracepoints);
    }
  };
  read_system("ftrace");
  for (uint32_t left = data.u32(); left > 0; --left) read_system(std::string(data.c_string()));
}

}  // namespace profconv::perf
