#include <algorithm>

#include "writers/graph_weight.h"
#include "writers/report/reports.h"

namespace profconv::report {

Scale Context::choose_scale(bool keeps_others) {
  if (is_graph) check_weight_of_graph(settings.weight);
  const WeightOptions::Choice choice =
      settings.weight.choose(profile, rows, keeps_others ? nullptr : &diagnostics);
  if (!keeps_others) {
    const EventId compared = choice.baseline.value_or(choice.weight).event;
    std::erase_if(
        rows, [&](const Sample& row) { return row.event != choice.weight.event && row.event != compared; });
  }
  return {profile, choice, rows, std::nullopt, is_graph};
}

Costs Context::take_costs() { return {profile, std::move(rows), is_graph, settings.columns, reach}; }

void Context::select(CostTable& table, const Measure& measure, size_t terminal_rows,
                     double default_percent) const {
  table.rank(measure);
  if (settings.percent_limit != Settings::kUnset) {
    table.cut_below(measure, settings.percent_limit);
  } else if (!printer.is_csv()) {
    table.cut_below(measure, default_percent);
  }
  if (settings.cumulative_limit != Settings::kUnset) table.cut_at_sum(settings.cumulative_limit);
  sort_and_limit(table, terminal_rows);
}

void Context::sort_and_limit(Table& table, size_t terminal_rows) const {
  table.sort(settings.sort_keys);
  const bool is_cut =
      settings.percent_limit != Settings::kUnset || settings.cumulative_limit != Settings::kUnset;
  if (settings.row_limit != Settings::kUnset) {
    table.limit(settings.row_limit);
  } else if (printer.height() != 0 && !is_cut) {
    table.limit(terminal_rows);
  }
}

size_t Context::screenful() const {
  constexpr size_t kOtherLines = 8;
  constexpr size_t kFewestRows = 10;
  return std::max(printer.height(), kOtherLines + kFewestRows) - kOtherLines;
}

}  // namespace profconv::report
