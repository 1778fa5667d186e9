// Keeps samples by their time, with the syntax and the bounds of `perf report --time`.

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <filesystem>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/input.h"
#include "core/io/output.h"
#include "core/model/units.h"
#include "transforms/filter/stages.h"

namespace profconv {
namespace {

template <class Bound>
struct Range {
  Bound first;
  Bound last;
};
using TimeRange = Range<int64_t>;  // Both ends belong to it.
using ShareRange = Range<double>;  // From 0 to 1.

[[noreturn]] void refuse(std::string_view text) {
  throw Error::usage(fmt::format(
      "--time takes START,STOP in seconds (either may be left out), 20%-50%, or 10%/2 for the second tenth; "
      "not '{}'",
      text));
}

int64_t parse_seconds(std::string_view text, int64_t if_empty, std::string_view range) {
  if (text.empty()) return if_empty;
  constexpr size_t kDecimals = 9;
  const size_t point = std::min(text.find('.'), text.size());
  std::string fraction(text.substr(std::min(point + 1, text.size())));
  if (fraction.size() > kDecimals || text == ".") refuse(range);
  fraction.resize(kDecimals, '0');
  const auto nanoseconds = parse_integer<int64_t>(std::string(text.substr(0, point)) + fraction);
  if (!nanoseconds || *nanoseconds < 0) refuse(range);
  return *nanoseconds;
}

TimeRange parse_time_range(std::string_view text) {
  const size_t comma = std::min(text.find(','), text.size());
  const TimeRange range = {parse_seconds(text.substr(0, comma), kNoTime + 1, text),
                           parse_seconds(text.substr(std::min(comma + 1, text.size())), INT64_MAX, text)};
  if (range.first > range.last) refuse(text);
  return range;
}

double parse_share(std::string_view text, std::string_view range) {
  double number = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || std::string_view(stop, text.end()) != "%") refuse(range);
  return number / 100;
}

ShareRange parse_share_range(std::string_view text) {
  const size_t mark = std::min(text.find_first_of("-/"), text.size());
  const double share = parse_share(text.substr(0, mark), text);
  ShareRange range = {0, share};
  if (text.substr(mark).starts_with('-')) {
    range = {share, parse_share(text.substr(mark + 1), text)};
  } else if (mark < text.size()) {
    const double slice = parse_integer<uint32_t>(text.substr(mark + 1)).value_or(0);
    range = {share * (slice - 1), share * slice};
  }
  constexpr double kRoundingSlack = 1e-12;
  if (!(0 <= range.first && range.first < range.last && range.last <= 1 + kRoundingSlack)) refuse(text);
  return range;
}

// Rows on disk, so that waiting for the last one takes no memory.
class Spool {
 public:
  Spool() : file_(open_unnamed_file()), output_(file_.get(), std::string(kName)) {}

  void add(const Batch& batch) {
    const std::string_view bytes(reinterpret_cast<const char*>(batch.rows.data()),
                                 batch.rows.size() * sizeof(Sample));
    output_.write(bytes);
    size_ += bytes.size();
  }

  template <class Consume>
  void replay(const Consume& consume) {
    output_.flush();
    Input input(std::make_shared<MappedFile>(file_.get(), size_, kName), std::string(kName));
    for (Batch batch; !input.at_end();) {
      const std::string_view bytes = input.peek_all().substr(0, Batch::kUsualRows * sizeof(Sample));
      batch.rows.resize(bytes.size() / sizeof(Sample));
      std::memcpy(batch.rows.data(), bytes.data(), bytes.size());
      input.advance(bytes.size());
      consume(batch);
    }
  }

 private:
  static constexpr std::string_view kName = "the temporary file for --time";

  static Descriptor open_unnamed_file() {
    std::string path = std::filesystem::temp_directory_path() / "profconv-XXXXXX";
    Descriptor file(mkostemp(path.data(), O_CLOEXEC));
    if (!file) throw Error::from_errno(kName);
    unlink(path.c_str());
    return file;
  }

  Descriptor file_;
  Output output_;
  size_t size_ = 0;
};

class TimeFilter final : public Stage {
 public:
  explicit TimeFilter(std::string_view text) {
    while (!text.empty()) {
      const bool is_share = text.find('%') < text.find_first_of(", ");
      const std::string_view range = text.substr(0, text.find_first_of(is_share ? ", " : " "));
      text.remove_prefix(std::min(range.size() + 1, text.size()));
      if (is_share) {
        shares_.push_back(parse_share_range(range));
      } else if (!range.empty()) {
        ranges_.push_back(parse_time_range(range));
      }
    }
    if (ranges_.empty() && shares_.empty()) refuse("");
  }

  Needs needs() const override { return {.callers = false, .each_sample = true}; }

  void consume(Batch& batch) override {
    untimed_ += std::erase_if(batch.rows, [](const Sample& row) { return row.time == kNoTime; });
    for (const Sample& row : batch.rows) {
      recorded_ = {std::min(recorded_.first, row.time), std::max(recorded_.last, row.time)};
    }
    if (shares_.empty()) return select(batch);
    if (!spool_) spool_.emplace();
    spool_->add(batch);
  }

  void finish() override {
    if (untimed_ > 0) diagnostics().warn("--time matches nothing among samples that have no time", untimed_);
    if (recorded_.first > recorded_.last) return;
    for (const ShareRange& share : shares_) ranges_.push_back(in_nanoseconds(share));
    if (spool_) spool_->replay([&](Batch& batch) { select(batch); });
    if (!has_match_) {
      diagnostics().warn(fmt::format("--time matches nothing; the samples run from {} to {}",
                                     exact_seconds(recorded_.first), exact_seconds(recorded_.last)));
    }
  }

 private:
  void select(Batch& batch) {
    std::erase_if(batch.rows, [&](const Sample& row) {
      return std::ranges::none_of(ranges_,
                                  [&](TimeRange r) { return r.first <= row.time && row.time <= r.last; });
    });
    has_match_ |= !batch.rows.empty();
    emit(batch);
  }

  // A slice ends just before the next one starts, so that no sample is in two.
  TimeRange in_nanoseconds(ShareRange share) const {
    const long double length = static_cast<long double>(recorded_.last) - recorded_.first;
    const auto at = [&](double part) {
      return static_cast<int64_t>(recorded_.first + std::min(std::round(part * length), length));
    };
    constexpr double kNearlyAll = 1 - 1e-12;
    return {at(share.first), share.last > kNearlyAll ? recorded_.last : at(share.last) - 1};
  }

  std::vector<TimeRange> ranges_;
  std::vector<ShareRange> shares_;
  TimeRange recorded_ = {INT64_MAX, INT64_MIN};
  std::optional<Spool> spool_;
  uint64_t untimed_ = 0;
  bool has_match_ = false;
};

}  // namespace

std::unique_ptr<Stage> make_time_filter(const std::string& ranges) {
  return std::make_unique<TimeFilter>(ranges);
}

}  // namespace profconv
