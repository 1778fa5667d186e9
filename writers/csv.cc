// A table with a row for each sample.

#include "core/io/csv.h"

#include <algorithm>
#include <deque>

#include "core/analysis/columns.h"
#include "core/analysis/weight.h"
#include "core/model/units.h"
#include "core/pipeline/verb.h"

namespace profconv {
namespace {

using Kind = Column::Kind;

struct CsvOptions {
  std::vector<Column> columns;  // Empty for all that the profile has.
  char delimiter = ',';
  bool addresses = false;
};

std::string with_side(const Event& event, const std::string& name) {
  return event.is_baseline ? "baseline:" + name : name;
}

// A column, and the encoded cells that it has made.
struct Field {
  std::string heading;
  Column column;
  std::optional<EventId> event = {};  // For the values of one event.
  IdMap<LocationId, std::optional<std::string>> by_leaf{};
  IdMap<ThreadId, std::optional<std::string>> by_thread{};
};

// Stacks are the bulk of the text, so they are put together from their locations for each row.
class StackCells {
 public:
  StackCells(const Profile& profile, const CsvWriter& csv, bool keeps_addresses)
      : profile_(profile), csv_(csv), keeps_addresses_(keeps_addresses) {}

  std::string_view of(StackId stack) {
    path_.clear();
    for (; profile_.parent(stack) != StackId::kEmpty; stack = profile_.parent(stack)) {
      path_.push_back(profile_.leaf(stack));
    }
    const LocationId root = profile_.leaf(stack);
    if (path_.empty()) return cell_ = csv_.encode(text_of(root));
    // A field with a semicolon is quoted, so each piece is cut from between quotes.
    std::string& first = as_root_[root];
    if (first.empty()) first = csv_.encode(text_of(root) + ';');
    cell_.assign(first, 0, first.size() - 2);
    for (auto location = path_.rbegin(); location != path_.rend(); ++location) {
      std::string& next = as_callee_[*location];
      if (next.empty()) next = csv_.encode(';' + text_of(*location));
      cell_.append(next, 1, next.size() - 2);
    }
    return cell_ += '"';
  }

 private:
  std::string text_of(LocationId location) const {
    std::string text;
    for (size_t depth = 0; depth < profile_.frames(location).size(); ++depth) {
      std::string name = cell_of(profile_, {Kind::kSymbol}, location, depth, keeps_addresses_).text;
      std::ranges::replace(name, ';', ':');
      text += depth == 0 ? name : ';' + name;
    }
    return text;
  }

  const Profile& profile_;
  const CsvWriter& csv_;
  bool keeps_addresses_;
  IdMap<LocationId, std::string> as_root_;
  IdMap<LocationId, std::string> as_callee_;
  std::vector<LocationId> path_;
  std::string cell_;
};

// The header names every event and label, which only the end of the input tells. So rows are held.
class CsvTable final : public Stage {
 public:
  CsvTable(Output& output, const CsvOptions& options) : csv_(output, options.delimiter), options_(options) {}

  Needs needs() const override {
    Needs needs = {.callers = false, .each_sample = true};
    if (options_.columns.empty()) {
needs = needs | Needs{.names = Needs::Names::kAtFinish, .lines = true, .labels = true};
}
    for (const Column& column : options_.columns) needs = needs | column.needs(Needs::Names::kAtFinish);
    needs.addresses |= options_.addresses;
    return needs;
  }
  void consume(Batch& batch) override { rows_.insert(rows_.end(), batch.rows.begin(), batch.rows.end()); }

  void finish() override {
    survey_rows();
    for (const Column& column : options_.columns.empty() ? usual_columns() : options_.columns)
      add_field(column);
    if (options_.columns.empty()) add_event_fields([](const Event&) { return true; });
    for (const Field& field : fields_) csv_.text(field.heading);
    csv_.end_row();

    const bool has_row_per_event = std::ranges::any_of(fields_, [](const Field& field) {
      return field.column.kind == Kind::kEvent || field.column.kind == Kind::kPeriod;
    });
    StackCells stacks(profile(), csv_, options_.addresses);
    std::vector<Sample> sample;
    for (const Sample& row : rows_) {
      if (!sample.empty() && (has_row_per_event || !row.continues(sample.back()))) {
        write_sample(sample, stacks);
        sample.clear();
      }
      sample.push_back(row);
    }
    if (!sample.empty()) write_sample(sample, stacks);
  }

 private:
  // The tables may hold entries that no row uses, so only rows can say what the profile has.
  void survey_rows() {
    IdMap<LabelSetId, bool> has_seen;
    const auto mark = [&](Kind kind, bool is_there) { has_values_[kind] |= is_there; };
    for (const Sample& row : rows_) {
      const Thread thread = profile().thread(row.thread);
      const LocationId leaf = profile().leaf(row.stack);
      const Frame frame = profile().frames(leaf).empty() ? Frame{} : profile().frames(leaf).back();
      mark(Kind::kTime, row.time != kNoTime);
      mark(Kind::kComm, thread.comm != StringId::kEmpty);
      mark(Kind::kPid, thread.pid != Thread::kUnknown);
      mark(Kind::kTid, thread.tid != Thread::kUnknown);
      mark(Kind::kCpu, row.cpu != kNoCpu);
      mark(Kind::kDso, profile().location(leaf).module != ModuleId::kNone);
      mark(Kind::kFile, frame.file != StringId::kEmpty);
      mark(Kind::kLine, frame.line != 0);
      mark(Kind::kSamples, (row.count != 1 || row.time == kNoTime) && profile().event(row.event).is_sampled);
      if (std::exchange(has_seen[row.labels], true)) continue;
      for (const Label& label : profile().labels(row.labels)) has_label_[label.key] = true;
    }
    has_values_[Kind::kSymbol] = has_values_[Kind::kStack] = true;
  }

  std::vector<Column> usual_columns() {
    std::vector<Column> columns;
    for (const char* name : {"time", "comm", "pid", "tid", "cpu", "symbol", "dso", "file", "line", "stack"}) {
      if (Column column = Column::parse(name); has_values_[column.kind]) columns.push_back(std::move(column));
    }
    for (const std::string_view key : label_keys(profile())) {
      if (has_label_[profile().add_string(key)]) columns.push_back({Kind::kOther, std::string(key)});
    }
    if (has_values_[Kind::kSamples] && !is_event("samples")) columns.push_back(Column::parse("samples"));
    return columns;
  }

  bool is_event(std::string_view name) const {
    for (uint32_t i = 0; i < profile().event_count(); ++i) {
      if (profile().event(EventId{i}).name == name) return true;
    }
    return false;
  }

  void add_field(const Column& column) {
    column.check(profile());
    const size_t size = fields_.size();
    if (column.kind == Kind::kOther && has_label_[profile().add_string(column.name)]) {
      const bool is_hidden =
          is_event(column.name) || (!column.name.empty() && Column::parse(column.name).kind != Kind::kOther);
      fields_.push_back({is_hidden ? "label:" + column.name : column.name, column});
    } else if (column.kind == Kind::kOther || column.kind == Kind::kSamples) {
      const bool is_exact = is_event(column.name);
      add_event_fields([&](const Event& event) {
        return is_exact ? event.name == column.name : event_matches(event, column.name);
      });
    }
    if (fields_.size() == size) fields_.push_back({column.name, column});
  }

  template <class Test>
  void add_event_fields(Test is_wanted) {
    IdMap<EventId, bool> has_rows;
    for (const Sample& row : rows_) has_rows[row.event] = true;
    for (uint32_t i = 0; i < profile().event_count(); ++i) {
      const EventId id{i};
      const Event& event = profile().event(id);
      const std::optional<EventId> twin = twin_event(profile(), id);
      if (!is_wanted(event) || !(rows_.empty() || has_rows[id] || (twin && has_rows[*twin]))) continue;
      std::string heading = event.name;
      if (is_ambiguous(event, has_rows)) heading += "/" + event.unit;
      fields_.push_back({with_side(event, heading), {Kind::kOther}, id});
    }
  }

  // Whether another event or another column goes by the same name.
  bool is_ambiguous(const Event& event, const IdMap<EventId, bool>& has_rows) const {
    for (uint32_t i = 0; i < profile().event_count(); ++i) {
      const Event& other = profile().event(EventId{i});
      if (has_rows.get(EventId{i}) && other.name == event.name && other.unit != event.unit) return true;
    }
    return Column::parse(event.name.empty() ? "samples" : event.name).kind != Kind::kOther &&
           event.name != "samples";
  }

  void write_sample(std::span<const Sample> sample, StackCells& stacks) {
    const Sample& row = sample.back();
    for (Field& field : fields_) {
      const Kind kind = field.column.kind;
      if (field.event) {
        const auto found = std::ranges::lower_bound(sample, *field.event, {}, &Sample::event);
        const bool is_there = found != sample.end() && found->event == *field.event;
        csv_.number(exact_value(is_there ? found->value : 0, profile().event(*field.event).decimals));
      } else if (kind == Kind::kStack) {
        csv_.encoded(stacks.of(row.stack));
      } else if (kind == Kind::kTime || kind == Kind::kCpu || kind == Kind::kSamples ||
                 kind == Kind::kPeriod) {
        csv_.number(cell_of(profile(), field.column, row).text);
      } else if (kind == Kind::kOther) {
        write_label(field.column, row);
      } else if (kind == Kind::kEvent) {
        csv_.text(with_side(profile().event(row.event), profile().event(row.event).name));
      } else {
        std::optional<std::string>& cell =
            field.column.is_of_frame() ? field.by_leaf[profile().leaf(row.stack)] : field.by_thread[row.thread];
        if (!cell) cell = csv_.encode(cell_of(profile(), field.column, row, options_.addresses).text);
        csv_.encoded(*cell);
      }
    }
    csv_.end_row();
  }

  void write_label(const Column& column, const Sample& row) {
    const auto has_key = [&](const Label& label) { return profile().text(label.key) == column.name; };
    const auto count = std::ranges::count_if(profile().labels(row.labels), has_key);
    const Cell cell = count == 0 ? Cell{} : cell_of(profile(), column, row);
    count == 1 && cell.number ? csv_.number(cell.text) : csv_.text(cell.text);
  }

  CsvWriter csv_;
  const CsvOptions& options_;
  std::deque<Sample> rows_;
  IdMap<Kind, bool> has_values_;
  IdMap<StringId, bool> has_label_;
  std::vector<Field> fields_;
};

class CsvCommand final : public Command {
  void declare(Options& options) override {
    options.add({"--columns",
                 "LIST",
                 "The columns, separated by commas; by default all that the profile has.",
                 {},
                 [this](const std::string& list) { add_columns(list); }});
    options.add({"--csv-delimiter",
                 "CHAR",
                 "A character, or comma (the default), semicolon, colon or tab.",
                 {},
                 [this](const std::string& text) { options_.delimiter = parse_csv_delimiter(text); }});
    options.flag("--addrs", options_.addresses, "Keep the addresses of unknown code apart.");
  }
  void build(Chain& chain) override { chain.add<CsvTable>(chain.output, options_); }

  void add_columns(std::string_view list) {
    for (size_t start = 0, end = 0; start <= list.size(); start = end + 1) {
      end = std::min(list.find(',', start), list.size());
      options_.columns.push_back(Column::parse(list.substr(start, end - start)));
    }
  }

  CsvOptions options_;
};

}  // namespace

extern const Verb kToCsv = {
    .name = "to-csv",
    .kind = Verb::Kind::kWriter,
    .summary = "Write a CSV table with a row for each sample.",
    .description =
        "The columns are the fields that the profile has, the innermost frame, the stack, each label and "
        "each event. After fold, a row is a stack; after diff, each event has a baseline column too. With "
        "event or period among --columns, each event of a sample has a row of its own.",
    .examples =
        "to-csv perf.data -o samples.csv\n"
        "profconv fold perf.data then to-csv --columns symbol,dso,samples --csv-delimiter semicolon",
    .output_names = "*.csv",
    .suffix = ".csv",
    .make = make_command<CsvCommand>,
};

}  // namespace profconv
