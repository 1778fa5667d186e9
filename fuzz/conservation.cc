#include "fuzz/conservation.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>

#include "core/base/error.h"
#include "core/pipeline/pipeline.h"
#include "tools/conversion.h"

namespace profconv::fuzz {
namespace {

using Totals = std::map<EventId, int64_t>;

// Adds up the self cost that passes.
class Tally final : public Stage {
 public:
  Tally(Totals& totals, bool accepts_graphs, bool is_last)
      : totals_(totals), accepts_graphs_(accepts_graphs), is_last_(is_last) {}
  Needs needs() const override { return {}; }
  bool accepts_graphs() const override { return accepts_graphs_; }
  void consume(Batch& batch) override {
    for (const Sample& row : batch.rows) {
      if (!batch.is_graph || profile().parent(row.stack) == StackId::kEmpty) totals_[row.event] += row.value;
    }
    if (!is_last_) emit(batch);
  }

 private:
  Totals& totals_;
  bool accepts_graphs_;
  bool is_last_;
};

struct TallyCommand final : Command {
  TallyCommand(bool graphs, bool last) : accepts_graphs(graphs), is_last(last) {}
  void build(Chain& chain) override { chain.add<Tally>(totals, accepts_graphs, is_last); }

  Totals totals;
  bool accepts_graphs;
  bool is_last;
};

struct Way {
  std::string_view verb;
  bool keeps_graphs;
  bool keeps_all_totals;  // When its output is read back.
};

constexpr std::array<Way, 11> kWays = {{{"to-stream", true, true},
                                        {"to-pprof", false, true},
                                        {"to-callgrind", true, false},
                                        {"to-callgrind", false, false},
                                        {"to-collapsed", false, false},
                                        {"to-csv", false, false},
                                        {"to-perf-script", false, false},
                                        {"to-flamegraph", false, false},
                                        {"to-dot", true, false},
                                        {"report", true, false},
                                        {"report", false, false}}};

const Totals& add_tally(Step& step, bool accepts_graphs, bool is_last = false) {
  auto command = std::make_unique<TallyCommand>(accepts_graphs, is_last);
  const Totals& totals = command->totals;
  step.commands.push_back(std::move(command));
  return totals;
}

void run(Input& input, std::string_view format, Step& step, Output& output, const Registry& registry) {
  Profile profile;
  Diagnostics diagnostics(Diagnostics::Level::kQuiet);
  Pipeline pipeline(profile, diagnostics, build_stages({&step, 1}, output),
                    {.format = std::string(format), .salvage = true});
  pipeline.read(input, registry.formats);
  pipeline.finish();
  output.commit();
}

std::vector<int64_t> sorted_values(const Totals& totals) {
  std::vector<int64_t> values;
  for (const auto& [event, total] : totals) {
    if (total != 0) values.push_back(total);
  }
  std::ranges::sort(values);
  return values;
}

void require(bool condition, std::string_view problem) {
  if (condition) return;
  print_message(problem);
  std::abort();
}

}  // namespace

void check_conversion(std::string_view profile, std::string_view format, size_t choice) {
  static const Registry registry = Registry::built_in();
  const Way& way = kWays[choice % kWays.size()];
  const Descriptor written(memfd_create("output", MFD_CLOEXEC));
  Output output(written.get(), "output");
  Step step;
  const Totals& read = add_tally(step, true);
  const Totals& passed = add_tally(step, way.keeps_graphs);
  step.commands.push_back(registry.find_verb(way.verb)->make());
  step.commands.back()->prepare(step.request);
  try {
    Input input(profile, "input");
    run(input, format, step, output, registry);
  } catch (const Error&) {
    return;
  }
  require(sorted_values(read) == sorted_values(passed), "cost was lost before the writer");
  if (!way.keeps_all_totals) return;

  // An error here is a finding, and so is not caught.
  lseek(written.get(), 0, SEEK_SET);
  Input again = Input::open(written.get(), "output");
  Step reading;
  const Totals& reread = add_tally(reading, true, true);
  run(again, "", reading, output, registry);
  require(std::ranges::includes(sorted_values(reread), sorted_values(read)), "cost was lost in the writer");
}

}  // namespace profconv::fuzz
