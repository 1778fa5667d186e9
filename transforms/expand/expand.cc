// Turns call graphs into stacks, for the stages that need them.

#include <algorithm>
#include <map>

#include "core/analysis/sample_sums.h"
#include "core/model/order.h"
#include "transforms/expand/unfold.h"
#include "transforms/implicit.h"

namespace profconv {
namespace {

// Shares are exact to this part of an event's total, which bounds the number of stacks.
constexpr int64_t kResolution = 10'000;

class GraphExpander final : public Stage {
 public:
  explicit GraphExpander(bool keeps_graphs) : keeps_graphs_(keeps_graphs) {}
  Needs needs() const override { return Needs::nothing(); }
  bool accepts_graphs() const override { return true; }

  // Graphs are held even where they may pass: a later input could bring stacks.
  void consume(Batch& batch) override {
    if (batch.is_graph) return graph_.add(batch);
    keeps_graphs_ = false;
    emit(batch);
  }

  void finish() override {
    const std::vector<Sample> rows = graph_.take_rows();
    if (keeps_graphs_) {
      emit_in_batches(rows, true);
    } else if (!rows.empty()) {
      expand(rows);
    }
  }

 private:
  bool is_call(const Sample& row) const { return profile().parent(row.stack) != StackId::kEmpty; }

  void expand(std::span<const Sample> rows) {
    const auto by_content = [&](const Sample& a, const Sample& b) {
      if (a.event != b.event) return a.event < b.event;
      if (a.thread != b.thread) return std::is_lt(compare(profile(), a.thread, b.thread));
      return a.labels != b.labels && std::is_lt(compare(profile(), a.labels, b.labels));
    };
    std::map<Sample, std::vector<Sample>, decltype(by_content)> graphs(by_content);
    for (const Sample& row : rows) {
      if (row.value != 0) graphs[row].push_back(row);
    }
    IdMap<EventId, int64_t> totals;
    const expand::Places places(profile(), rows, downstream());
    for (auto& [key, graph] : graphs) {
      std::ranges::sort(graph, {}, [&](const Sample& row) { return places.of(row).rank; });
      totals[key.event] += expand::flowing_cost(places, graph);
    }

    expand::Unfolder unfolder(profile(), places, rows.size());
    std::vector<Sample> stacks;
    for (const auto& [key, graph] : graphs) {
      unfolder.unfold(graph, totals[key.event] / kResolution + 1, stacks);
      emit_in_batches(stacks, false);
      stacks.clear();
    }
    if (std::ranges::any_of(rows, [&](const Sample& row) { return is_call(row); })) {
      diagnostics().note(
          "stacks are made from a call graph: self costs are exact, longer paths than one call are "
          "estimates");
    }
  }

  void emit_in_batches(std::span<const Sample> rows, bool is_graph) {
    for (Batch batch; !rows.empty();) {
      const size_t count = std::min(rows.size(), Batch::kUsualRows);
      batch.rows.assign(rows.begin(), rows.begin() + count);
      batch.is_graph = is_graph;
      rows = rows.subspan(count);
      emit(batch);
    }
  }

  bool keeps_graphs_;
  SampleSums graph_{{.threads = true, .labels = true}};
};

}  // namespace

std::unique_ptr<Stage> make_graph_expander(bool keeps_graphs) {
  return std::make_unique<GraphExpander>(keeps_graphs);
}

}  // namespace profconv
