// V8's .cpuprofile: a call tree in JSON, and the node that each sample fell on.

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/pipeline/format.h"

namespace profconv {
namespace {

using Json = simdjson::dom::element;

// Nothing for another type.
template <class Value>
std::optional<Value> value_of(Json element) {
  if constexpr (std::is_same_v<Value, Json>) {
    return element;
  } else if (Value value{}; element.get(value) == simdjson::SUCCESS) {
    return value;
  }
  if constexpr (std::is_integral_v<Value>) {
    // A program that rewrites JSON may turn 7 into 7.0.
    const std::optional<double> number = value_of<double>(element);
    if (number && std::abs(*number) < 0x1p53 && std::trunc(*number) == *number) return *number;
  }
  return std::nullopt;
}

template <class Value>
std::optional<Value> member(Json object, std::string_view key) {
  Json element;
  return object[key].get(element) == simdjson::SUCCESS ? value_of<Value>(element) : std::nullopt;
}

class V8Reader {
 public:
  explicit V8Reader(Source& source) : source_(source), profile_(source.profile()) {}

  void read() {
    const std::string_view text = source_.input().peek_all();
    simdjson::dom::parser parser;
    Json root;
    auto error = parser.allocate(text.size(), limits::kJsonNesting);
    if (error == simdjson::SUCCESS) error = parser.parse(text.data(), text.size()).get(root);
    if (error == simdjson::DEPTH_ERROR) {
      fail(fmt::format("the JSON exceeds the limit of {} nested levels", limits::kJsonNesting));
    }
    if (error != simdjson::SUCCESS)
      fail(fmt::format("is not valid JSON: {}", simdjson::error_message(error)));

    const auto head = member<Json>(root, "head");
    is_old_layout_ = head.has_value();
    head ? read_nested_nodes(*head) : read_listed_nodes(root);
    add_stacks();
    add_samples(root);
  }

 private:
  static constexpr size_t kNoParent = SIZE_MAX;
  struct Node {
    LocationId location;
    int64_t hits;
    size_t parent = kNoParent;
    StackId stack = StackId::kEmpty;  // Until it is known.
    size_t depth = 0;
  };

  [[noreturn]] void fail(std::string_view problem) const {
    throw Error(fmt::format("{}: {}", source_.input().name(), problem));
  }

  template <class Value>
  Value expect(Json element, std::string_view what) const {
    const std::optional<Value> value = value_of<Value>(element);
    if (!value) fail(fmt::format("{} is not a {}number", what, std::is_integral_v<Value> ? "whole " : ""));
    return *value;
  }

  // Lines and columns count from 1 in the old layout, and from 0 in the new.
  uint32_t position(Json frame, std::string_view key) const {
    return std::clamp<int64_t>(member<int64_t>(frame, key).value_or(-1), -1, INT32_MAX) +
           (is_old_layout_ ? 0 : 1);
  }

  LocationId location_of(Json frame) {
    std::string_view script = member<std::string_view>(frame, "url").value_or("");
    if (script.starts_with("file:///")) script.remove_prefix(std::string_view("file://").size());
    const uint32_t line = std::max<int32_t>(position(frame, "lineNumber"), 0);
    const uint32_t column = std::max<int32_t>(position(frame, "columnNumber"), 0);
    std::string name(member<std::string_view>(frame, "functionName").value_or(""));
    if (name.empty() || name == "(anonymous)" || name == "(anonymous function)") {
      // Formats that know functions only by name must keep these apart as well.
      const std::string id(member<std::string_view>(frame, "scriptId").value_or(""));
      name = fmt::format("<anonymous {}:{}:{}>", script.empty() ? "script" + id : script, line, column);
    }
    const StringId file = profile_.add_string(script);
    const ModuleId module = profile_.add_module({.path = file});
    const FunctionId function = profile_.add_function({.name = profile_.add_string(name),
                                                       .module = module,
                                                       .file = file,
                                                       .start_line = line,
                                                       .ordinal = column});
    const Frame place{function, file, line, column};
    return profile_.add_location(module, kNoOffset, {&place, 1});
  }

  void add_node(Json node, size_t parent) {
    const auto id = member<int64_t>(node, "id");
    if (!id && !is_old_layout_) fail("a node has no id that is a whole number");
    if (id && !indexes_.try_emplace(*id, nodes_.size()).second)
      fail(fmt::format("two nodes have the id {}", *id));
    const int64_t hits = std::clamp<int64_t>(member<int64_t>(node, "hitCount").value_or(0), 0, INT32_MAX);
    nodes_.push_back({location_of(member<Json>(node, "callFrame").value_or(node)), hits, parent});
  }

  void read_nested_nodes(Json head) {
    std::vector<std::pair<Json, size_t>> pending = {{head, kNoParent}};
    for (size_t index = 0; index < pending.size(); ++index) {
      const auto [node, parent] = pending[index];
      add_node(node, parent);
      if (const auto children = member<simdjson::dom::array>(node, "children")) {
        for (const Json child : *children) pending.emplace_back(child, index);
      }
    }
  }

  void read_listed_nodes(Json root) {
    const auto list = member<simdjson::dom::array>(root, "nodes");
    if (!list) fail("has no nodes, so it is not a V8 CPU profile");
    for (const Json node : *list) add_node(node, kNoParent);
    size_t index = 0;
    for (const Json node : *list) {
      if (const auto parent = member<int64_t>(node, "parent")) nodes_[index].parent = index_of(*parent);
      if (const auto children = member<simdjson::dom::array>(node, "children")) {
        for (const Json child : *children) nodes_[index_of(expect<int64_t>(child, "a child"))].parent = index;
      }
      ++index;
    }
  }

  size_t index_of(int64_t id) const {
    const auto found = indexes_.find(id);
    if (found == indexes_.end()) fail(fmt::format("the call tree names the node {}, which is missing", id));
    return found->second;
  }

  void add_stacks() {
    std::vector<size_t> path;
    for (size_t start = 0; start < nodes_.size(); ++start) {
      for (size_t at = start; at != kNoParent && nodes_[at].stack == StackId::kEmpty;
           at = nodes_[at].parent) {
        if (path.size() == nodes_.size()) fail("the call tree has a cycle");
        path.push_back(at);
      }
      for (; !path.empty(); path.pop_back()) {
        Node& node = nodes_[path.back()];
        const bool has_caller = node.parent != kNoParent && !is_root(nodes_[node.parent]);
        node.depth = has_caller ? nodes_[node.parent].depth + 1 : 1;
        if (node.depth > limits::kStackDepth) {
          fail(fmt::format("a stack exceeds the limit of {} frames", limits::kStackDepth));
        }
        node.stack =
            profile_.add_stack(has_caller ? nodes_[node.parent].stack : StackId::kEmpty, node.location);
      }
    }
  }

  bool is_root(const Node& node) const {
    return node.parent == kNoParent && profile_.name(profile_.frames(node.location)[0].function) == "(root)";
  }

  // Half the range, so that the difference of any two times fits.
  int64_t checked_time(long double nanoseconds) const {
    if (std::abs(nanoseconds) >= 0x1p62L) fail("a time does not fit 62 bits of nanoseconds");
    return std::llrint(nanoseconds);
  }
  int64_t from_microseconds(Json number) const {
    return checked_time(expect<double>(number, "a time") * 1e3L);
  }
  int64_t bound(Json root, std::string_view key) const {
    return checked_time(member<double>(root, key).value_or(0) * (is_old_layout_ ? 1e9L : 1e3L));
  }

  std::vector<Sample> listed_samples(Json root) {
    std::vector<Sample> rows;
    const auto list = member<simdjson::dom::array>(root, "samples");
    if (!list) return rows;
    uint64_t lost = 0;
    for (const Json id : *list) {
      const auto found = indexes_.find(expect<int64_t>(id, "a sample"));
      if (found == indexes_.end()) ++lost;
      rows.push_back({.stack = found == indexes_.end() ? StackId::kEmpty : nodes_[found->second].stack});
    }
    if (lost > 0) {
      source_.diagnostics().warn(source_.input().name() + ": a sample's node is missing, so it is [unknown]",
                                 lost);
    }
    return rows;
  }

  // Gives each sample the time since the one before it. Returns whether the file has times.
  bool set_times(Json root, std::vector<Sample>& rows) const {
    const auto deltas = member<simdjson::dom::array>(root, "timeDeltas");
    const auto list = deltas ? deltas : member<simdjson::dom::array>(root, "timestamps");
    if (!list || rows.empty()) return false;
    const int64_t start = bound(root, "startTime");
    std::vector<int64_t> times;
    for (const Json number : *list) {
      const int64_t base = !deltas ? 0 : times.empty() ? start : times.back();
      times.push_back(checked_time(base + from_microseconds(number)));
    }
    if (times.size() < rows.size())
      fail(fmt::format("has {} samples but {} times", rows.size(), times.size()));
    for (size_t i = 0; i < rows.size(); ++i) rows[i].time = times[i];
    // V8 takes samples from several queues, so some deltas are negative.
    if (!std::ranges::is_sorted(rows, {}, &Sample::time)) std::ranges::stable_sort(rows, {}, &Sample::time);
    // The old layout's start is cut to whole seconds, so there the first interval is the mean of the others.
    const int64_t mean = (rows.back().time - rows.front().time) / std::max<int64_t>(std::ssize(rows) - 1, 1);
    rows[0].value = deltas ? std::max<int64_t>(rows[0].time - start, 0) : mean;
    for (size_t i = 1; i < rows.size(); ++i) rows[i].value = rows[i].time - rows[i - 1].time;
    return true;
  }

  void add_samples(Json root) {
    const int64_t duration = std::max<int64_t>(bound(root, "endTime") - bound(root, "startTime"), 0);
    source_.info().duration_ns = duration;
    std::vector<Sample> rows = listed_samples(root);
    bool has_times = set_times(root, rows);
    if (rows.empty()) {
      for (const Node& node : nodes_) {
        if (node.hits > 0) rows.push_back({.stack = node.stack, .count = node.hits});
      }
    }
    if (!has_times) {
      int64_t total = 0;
      for (const Sample& row : rows) total += row.count;
      const int64_t interval = duration / std::max<int64_t>(total, 1);
      for (Sample& row : rows) row.value = row.count * std::max<int64_t>(interval, 1);
      has_times = interval > 0;
      if (has_times && total > 0) {
        source_.diagnostics().note(source_.input().name() +
                                   ": has no sample times; they share its duration equally");
      }
    }
    // V8 samples by the clock on the wall, whether or not the thread runs.
    const EventId event =
        source_.add_event(has_times ? Event{.name = "wall", .unit = "nanoseconds", .is_sampled = true}
                                    : Event{.name = "samples", .unit = "count"});
    for (Sample& row : rows) {
      row.event = event;
      source_.add(row);
    }
  }

  Source& source_;
  Profile& profile_;
  bool is_old_layout_ = false;
  std::vector<Node> nodes_;
  absl::flat_hash_map<int64_t, size_t> indexes_;
};

bool recognizes(std::string_view head) {
  const size_t first = head.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos || head[first] != '{') return false;
  const auto has = [&](std::string_view key) { return head.find(key) != std::string_view::npos; };
  // Traces and heap profiles have call frames too.
  if (has("\"traceEvents\"") || has("\"selfSize\"")) return false;
  return has("\"timeDeltas\"") || (has("\"functionName\"") && (has("\"nodes\"") || has("\"head\"")));
}

}  // namespace

extern const Format kV8Format = {
    .name = "v8",
    .summary = "A .cpuprofile from Node.js, Chrome, Deno or Bun.",
    .recognizes = recognizes,
    .read = [](Source& source) { V8Reader(source).read(); },
};

}  // namespace profconv
