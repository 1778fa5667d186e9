#include "core/pipeline/intake.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/io/line_reader.h"

namespace profconv {
namespace {

bool add_magnitude(int64_t& sum, int64_t value) {
  return value != INT64_MIN && !__builtin_add_overflow(sum, std::abs(value), &sum);
}

std::string format_names(std::span<const Format* const> formats) {
  std::vector<std::string_view> names;
  for (const Format* format : formats) names.push_back(format->name);
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

const Format* recognize(Input& input, std::span<const Format* const> formats) {
  std::optional<Error> damage;
  for (const Format* format : formats) {
    const size_t size = format->has_magic ? 8 : Format::kHeadBytes;
    try {
      input.peek(size);
    } catch (const Error& error) {
      // The reader will meet it again, and may salvage what precedes it.
      if (error.kind() != Error::Kind::kDamage) throw;
      damage = error;
    }
    if (format->recognizes(input.peek(0).substr(0, size))) return format;
  }
  if (damage) throw Error(*damage);
  return nullptr;
}

Intake::Intake(Profile& profile, Diagnostics& diagnostics, Stage& first, const Needs& needs,
               ReadOptions options)
    : profile_(profile),
      diagnostics_(diagnostics),
      first_(first),
      needs_(needs),
      options_(std::move(options)) {}

const Format& Intake::choose_format(Input& input, std::span<const Format* const> formats) const {
  const auto named = std::ranges::find(formats, options_.format, &Format::name);
  if (!options_.format.empty() && named == formats.end()) {
    throw Error::usage(
        fmt::format("--from takes one of {}, not '{}'", format_names(formats), options_.format));
  }
  if (input.at_end()) {
    throw Error(input.name() + ": is empty; whatever was to write it failed or was killed first");
  }
  const Format* format = named != formats.end() ? *named : recognize(input, formats);
  if (format == nullptr) {
    refuse_carriage_returns(input, input.peek(0).substr(0, Format::kHeadBytes));
    throw Error(
        fmt::format("{}: is not a profile in a known format ({})", input.name(), format_names(formats)));
  }
  return *format;
}

void Intake::read(Input& input, std::span<const Format* const> formats) {
  const Format& format = choose_format(input, formats);
  diagnostics_.detail(fmt::format("{}: reading as {}", input.name(), format.name));
  Source source(input, *this, options_.compares && inputs_read_ == 0, options_.labels_source);
  ++inputs_read_;
  const int64_t samples_before = samples_;
  try {
    format.read(source);
    source.finish();
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::kDamage) throw;
    if (!options_.salvage) throw Error(fmt::format("{} (--salvage converts what precedes it)", error.what()));
    source.finish();
    if (source.rows_added() == 0) throw Error(fmt::format("{}; no sample precedes it", error.what()));
    diagnostics_.warn(
        fmt::format("{}; salvaged the {} samples that precede it", error.what(), samples_ - samples_before));
  }
  if (source.rows_added() == 0) diagnostics_.warn(input.name() + ": holds no samples");
}

void Intake::check_sums(const Batch& batch, const std::string& input_name) {
  for (const Sample& row : batch.rows) {
    Magnitudes& sums = magnitudes_[row.event];
    if (!add_magnitude(sums.values, row.value) || !add_magnitude(sums.counts, row.count)) {
      throw Error(fmt::format("{}: the values of {} add up to more than 63 bits hold", input_name,
                              profile_.event(row.event).name));
    }
  }
}

void Intake::take(Batch& batch, const std::string& input_name) {
  check_sums(batch, input_name);
  for (const Sample& row : batch.rows) {
    if (!row.continues(previous_) && !add_magnitude(samples_, batch.is_graph ? 1 : row.count))
      samples_ = INT64_MAX;
    previous_ = row;
  }
  if (joins_inputs() && !batch.is_graph) hold_bare_weights(batch);
  if (!batch.rows.empty()) first_.consume(batch);
}

void Intake::hold_bare_weights(Batch& batch) {
  std::erase_if(batch.rows, [&](const Sample& row) {
    if (!profile_.event(row.event).unit.empty()) return false;
    bare_weights_.add(row);
    return true;
  });
}

void Intake::finish() {
  Batch held{.rows = bare_weights_.take_rows()};
  if (held.rows.empty()) return;
  uint8_t decimals = 0;
  for (const Sample& row : held.rows) decimals = std::max(decimals, profile_.event(row.event).decimals);
  IdMap<EventId, std::optional<EventId>> finer;
  for (Sample& row : held.rows) {
    const Event& coarse = profile_.event(row.event);
    if (!finer[row.event]) {
      Event event = coarse;
      event.decimals = decimals;
      finer[row.event] = profile_.add_event(event);
      magnitudes_[*finer[row.event]] = {};
    }
    for (int i = coarse.decimals; i < decimals; ++i) {
      if (__builtin_mul_overflow(row.value, 10, &row.value)) row.value = INT64_MIN;
      if (row.value == INT64_MIN) break;  // check_sums() refuses it.
    }
    row.event = *finer[row.event];
  }
  if (auto& chosen = profile_.info().default_event; chosen && finer[*chosen]) chosen = finer[*chosen];
  check_sums(held, "the merged inputs");
  first_.consume(held);
}

}  // namespace profconv
