// Turns call graphs into stacks, for the stages that need them.

#include <algorithm>
#include <map>

#include "core/analysis/sample_sums.h"
#include "core/base/counting_sort.h"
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
      for (const Sample& row : rows) add(row);
    } else if (!rows.empty()) {
      expand(rows);
    }
    emit_batch();
  }

 private:
  void expand(std::span<const Sample> rows) {
    const auto by_content = [&](const Sample& a, const Sample& b) {
      if (a.event != b.event) return a.event < b.event;
      if (a.thread != b.thread) return std::is_lt(compare(profile(), a.thread, b.thread));
      return a.labels != b.labels && std::is_lt(compare(profile(), a.labels, b.labels));
    };
    const expand::Places places(profile(), rows, downstream());
    std::map<Sample, std::vector<uint32_t>, decltype(by_content)> graphs(by_content);
    const auto rank_of = [&](uint32_t row) { return places.rank(rows[row]); };
    for (const uint32_t row : counting_order(rows.size(), places.count(), rank_of)) {
      if (rows[row].value != 0) graphs[rows[row]].push_back(row);
    }
    std::vector<expand::Cost> costs;
    const auto costs_of = [&](const std::vector<uint32_t>& graph) -> std::span<const expand::Cost> {
      costs.clear();
      costs.reserve(graph.size());
      for (const uint32_t row : graph) costs.push_back({places.of(rows[row]), rows[row].value});
      return costs;
    };
    IdMap<EventId, int64_t> totals;
    for (const auto& [key, graph] : graphs) totals[key.event] += expand::flowing_cost(costs_of(graph));

    expand::Unfolder unfolder(profile(), places.function_count(), rows.size());
    for (const auto& [key, graph] : graphs) {
      unfolder.unfold(costs_of(graph), totals[key.event] / kResolution + 1,
                      [&, like = key](StackId stack, int64_t value) {
                        add({stack, like.event, like.thread, like.labels, 0, value});
                      });
    }
    if (std::ranges::any_of(rows, [&](const Sample& row) { return profile().has_caller(row.stack); })) {
      diagnostics().note(
          "stacks are made from a call graph: self costs are exact, longer paths than one call are "
          "estimates");
    }
  }

  void add(const Sample& row) {
    batch_.rows.push_back(row);
    if (batch_.rows.size() == Batch::kUsualRows) emit_batch();
  }

  void emit_batch() {
    batch_.is_graph = keeps_graphs_;
    emit(batch_);
    batch_.rows.clear();
  }

  bool keeps_graphs_;
  Batch batch_;
  SampleSums graph_{{.threads = true, .labels = true}};
};

}  // namespace

std::unique_ptr<Stage> make_graph_expander(bool keeps_graphs) {
  return std::make_unique<GraphExpander>(keeps_graphs);
}

}  // namespace profconv
