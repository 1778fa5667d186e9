#include "readers/perf/tracepoints.h"

extern "C" {
#include <traceevent/event-parse.h>
}

#include <algorithm>
#include <bit>
#include <memory>
#include <mutex>

namespace profconv::perf {
namespace {

using Field = Tracepoint::Field;

std::optional<Field::Kind> kind_of(const tep_format_field& field) {
  const auto is = [&](unsigned long flag) { return (field.flags & flag) != 0; };
  if (is(TEP_FIELD_IS_STRING)) {
    if (!is(TEP_FIELD_IS_DYNAMIC)) return Field::Kind::kText;
    return is(TEP_FIELD_IS_RELATIVE) ? Field::Kind::kRelativeText : Field::Kind::kDynamicText;
  }
  if (is(TEP_FIELD_IS_ARRAY) || field.size > 8 || !std::has_single_bit(static_cast<unsigned>(field.size))) {
    return std::nullopt;
  }
  return is(TEP_FIELD_IS_SIGNED) ? Field::Kind::kSigned : Field::Kind::kUnsigned;
}

void add_format(const std::string& system, std::string_view format, bool swap,
                std::map<uint64_t, Tracepoint>& tracepoints) {
  // We need only the fields, so the library's interpreter for print formats never sees a stranger's.
  const std::string text = std::string(format.substr(0, format.find("print fmt:"))) + "print fmt: \"\"\n";
  static std::mutex parser_state;
  const std::lock_guard lock(parser_state);
  tep_set_loglevel(TEP_LOG_NONE);
  const std::unique_ptr<tep_handle, void (*)(tep_handle*)> library(tep_alloc(), tep_free);
  tep_event* event = nullptr;
  if (tep_parse_format(library.get(), &event, text.data(), text.size(), system.c_str()) != 0) return;
  Tracepoint tracepoint{.name = system + ":" + event->name, .fields = {}, .swap = swap};
  for (const tep_format_field* field = event->format.fields; field != nullptr; field = field->next) {
    const std::optional<Field::Kind> kind = kind_of(*field);
    if (!kind || field->name == nullptr) continue;
    tracepoint.fields.push_back(
        {field->name, *kind, static_cast<uint32_t>(field->offset), static_cast<uint32_t>(field->size)});
  }
  std::ranges::stable_sort(tracepoint.fields, {}, &Field::name);
  tracepoints.try_emplace(event->id, std::move(tracepoint));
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
