// The stream between processes, and the .pcs files that users keep.

#include <fmt/core.h>

#include <bit>
#include <utility>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/pipeline/format.h"
#include "core/stream/layout.h"

namespace profconv {
namespace {

using stream::Entry;
using stream::FrameType;

constexpr bool kSwap = std::endian::native == std::endian::big;
constexpr std::string_view kUndefined = "an id is used before it is defined";

class StreamReader {
 public:
  explicit StreamReader(Source& source) : source_(source), profile_(source.profile()) {}

  void read() {
    read_header();
    while (true) {
      const FrameType type = next_frame();
      switch (type) {
        case FrameType::kOptions:
          profile_.symbol_options().merge(take<SymbolOptions>());
          break;
        case FrameType::kRows:
        case FrameType::kGraphRows:
          while (read_definition()) {
          }
          read_rows(type == FrameType::kGraphRows);
          break;
        case FrameType::kEnd:
          source_.info() = take<Info>();
          if (take<std::vector<stream::Totals>>() != totals_) frame_.fail("the totals differ from the rows");
          return;
        default:
          frame_.fail("unknown frame type");
      }
    }
  }

  template <class... Values>
  void operator()(Values&... values) {
    ((values = take<Values>()), ...);
  }

 private:
  struct Stack {
    StackId id{};
    uint32_t depth = 0;
  };

  // A row whose stack is still that of number `known`, and some of new_locations_.
  struct Pending {
    Sample row;
    uint64_t known;
    size_t locations_end;
  };

  void read_header() {
    ByteReader header = source_.input().take(stream::kMagic.size() + 4, kSwap);
    if (header.bytes(stream::kMagic.size()) != stream::kMagic) header.fail("this is no profconv stream");
    if (const uint32_t version = header.u32(); version != stream::kVersion) {
      throw Error(
          fmt::format("{}: is a stream of version {}, and this profconv reads version {}; use a newer one",
                      source_.input().name(), version, stream::kVersion));
    }
  }

  FrameType next_frame() {
    Input& input = source_.input();
    if (input.at_end()) {
      throw Error::damage(fmt::format("{}: offset {}: the stream stops before its end; its producer failed",
                                      input.name(), input.offset()));
    }
    ByteReader header = input.take(stream::kFrameHeaderBytes, kSwap);
    const uint8_t type = header.u8();
    const uint32_t size = header.u32();
    const uint64_t checksum = header.u64();
    if (size > limits::kStreamFrameBytes) {
      header.fail(fmt::format("a frame exceeds the limit of {} bytes", limits::kStreamFrameBytes));
    }
    frame_ = input.take(size);
    if (stream::checksum(type, frame_.rest()) != checksum) frame_.fail("the frame's checksum is wrong");
    return FrameType{type};
  }

  bool read_definition() {
    switch (take<Entry>()) {
      case Entry::kDone:
        return false;
      case Entry::kString:
        define(profile_.add_string(frame_.bytes(frame_.varint())));
        break;
      case Entry::kModule:
        define(profile_.add_module(take<Module>()));
        break;
      case Entry::kFunction:
        define(profile_.add_function(take<Function>()));
        break;
      case Entry::kLocation:
        define(read_location());
        break;
      case Entry::kThread:
        define(profile_.add_thread(take<Thread>()));
        break;
      case Entry::kLabels:
        define(profile_.add_labels(take<std::vector<Label>>()));
        break;
      case Entry::kEvent: {
        const auto event = take<Event>();
        if (event.decimals > std::numeric_limits<int64_t>::digits10)
          frame_.fail("an event has too many decimals");
        define(source_.add_event(event));
        totals_.emplace_back();
        break;
      }
    }
    return true;
  }

  // No finer than the pipeline needs, which makes for fewer stacks.
  LocationId read_location() {
    const Needs& needs = source_.needs();
    const auto module = take<ModuleId>();
    uint64_t offset = frame_.varint() - 1;
    frames_.clear();
    for (uint64_t left = frame_.varint(); left > 0; --left) {
      Frame& frame = frames_.emplace_back(take<Frame>());
      if (!needs.lines && !needs.addresses) frame.line = frame.column = 0;
    }
    if (!frames_.empty() && !needs.addresses) offset = kNoOffset;
    if (frames_.empty() && module == ModuleId::kNone && !source_.keeps_stray_addresses()) offset = 0;
    return profile_.add_location(module, offset, frames_);
  }

  // A few rows at a time and step by step, so that their cache misses overlap.
  void read_rows(bool is_graph) {
    constexpr size_t kAtOnce = 32;
    while (!frame_.at_end()) {
      if (std::exchange(is_graph_, is_graph) == !is_graph)
        frame_.fail("the stream mixes stacks with a call graph");
      pending_.clear();
      new_locations_.clear();
      while (pending_.size() < kAtOnce && !frame_.at_end()) read_row();
      size_t at = 0;
      for (const Pending& next : pending_) {
        if (at < next.locations_end && next.known < stacks_.size())
          profile_.prefetch_stack(stacks_[next.known].id, new_locations_[at]);
        at = next.locations_end;
      }
      at = 0;
      for (Pending& next : pending_) {
        next.row.stack = extend(next.known, std::span(new_locations_).subspan(at, next.locations_end - at));
        at = next.locations_end;
        is_graph ? add_graph_row(next.row) : source_.add(next.row);
      }
    }
  }

  void read_row() {
    const uint8_t bits = frame_.u8();
    const uint64_t known = frame_.varint();
    if (known < stacks_.size()) __builtin_prefetch(&stacks_[known]);
    for (uint64_t left = frame_.varint(); left > 0; --left)
      new_locations_.push_back(look_up<LocationId>(frame_.varint()));
    if ((bits & stream::kNewEvent) != 0) event_ = frame_.varint();
    row_.event = look_up<EventId>(event_);
    if ((bits & stream::kNewThread) != 0) row_.thread = take<ThreadId>();
    if ((bits & stream::kNewLabels) != 0) row_.labels = take<LabelSetId>();
    if ((bits & stream::kNewCount) != 0) row_.count = take<int64_t>();
    if ((bits & stream::kNewValue) != 0) row_.value = take<int64_t>();
    if ((bits & stream::kNewTime) != 0)
      row_.time = static_cast<int64_t>(static_cast<uint64_t>(row_.time) + take<int64_t>());
    if ((bits & stream::kNewCpu) != 0) row_.cpu = take<int32_t>();
    totals_[event_].counts += row_.count;
    totals_[event_].values += row_.value;
    pending_.push_back({row_, known, new_locations_.size()});
  }

  void add_graph_row(const Sample& row) {
    const StackId caller = profile_.parent(row.stack);
    if (profile_.has_caller(caller) || profile_.frames(profile_.leaf(row.stack)).empty() ||
        profile_.frames(profile_.leaf(caller)).empty()) {
      frame_.fail("a row of a call graph is neither a function nor a call");
    }
    source_.add_graph_row(row);
  }

  StackId extend(uint64_t known, std::span<const LocationId> locations) {
    if (known >= stacks_.size()) frame_.fail(kUndefined);
    Stack stack = stacks_[known];
    if (stack.depth + locations.size() > limits::kStackDepth) {
      frame_.fail(fmt::format("a stack exceeds the limit of {} frames", limits::kStackDepth));
    }
    for (const LocationId location : locations) {
      stack = {profile_.add_stack(stack.id, location), stack.depth + 1};
      stacks_.push_back(stack);
    }
    return stack.id;
  }

  template <class Id>
  void define(Id id) {
    std::get<std::vector<Id>>(tables_).push_back(id);
  }

  template <class Id>
  Id look_up(uint64_t number) {
    const auto& table = std::get<std::vector<Id>>(tables_);
    if (number >= table.size()) frame_.fail(kUndefined);
    return table[number];
  }

  static constexpr auto last_of(Entry /*type*/) { return Entry::kEvent; }
  static constexpr auto last_of(ModuleKind /*type*/) { return ModuleKind::kJitDump; }
  static constexpr auto last_of(FunctionKind /*type*/) { return FunctionKind::kMarker; }

  template <class Value>
  Value take() {
    Value value{};
    if constexpr (std::is_enum_v<Value> && sizeof(Value) > 1) {
      value = look_up<Value>(frame_.varint());
    } else if constexpr (std::is_enum_v<Value>) {
      value = Value{frame_.u8()};
      if (value > last_of(value)) frame_.fail("unknown kind of entry");
    } else if constexpr (std::is_signed_v<Value>) {
      value = static_cast<Value>(stream::from_zigzag(frame_.varint()));
    } else if constexpr (std::is_unsigned_v<Value>) {
      value = static_cast<Value>(frame_.varint());
    } else if constexpr (std::is_same_v<Value, std::string>) {
      value = frame_.bytes(frame_.varint());
    } else if constexpr (requires { value.has_value(); }) {
      if (take<bool>()) value = take<typename Value::value_type>();
    } else if constexpr (requires { value.size(); }) {
      for (uint64_t left = frame_.varint(); left > 0; --left)
        value.push_back(take<typename Value::value_type>());
    } else {
      stream::fields(value, *this);
    }
    return value;
  }

  template <class... Ids>
  using Tables = std::tuple<std::vector<Ids>...>;

  Source& source_;
  Profile& profile_;
  ByteReader frame_{{}, {}};
  // Our ids for the stream's. Number 0 is predefined in every table but that of events.
  Tables<StringId, ModuleId, FunctionId, LocationId, ThreadId, LabelSetId, EventId> tables_{
      {StringId{}}, {ModuleId{}}, {FunctionId{}}, {LocationId{}}, {ThreadId{}}, {LabelSetId{}}, {}};
  std::vector<Stack> stacks_ = {{}};
  std::vector<Frame> frames_;
  std::vector<Pending> pending_;
  std::vector<LocationId> new_locations_;
  std::vector<stream::Totals> totals_;
  Sample row_;
  uint64_t event_ = 0;
  std::optional<bool> is_graph_;
};

void read_stream(Source& source) {
  StreamReader(source).read();
  if (!source.input().at_end()) {
    throw Error::damage(
        fmt::format("{}: offset {}: bytes follow the end of the stream; to join streams, use `merge`",
                    source.input().name(), source.input().offset()));
  }
}

}  // namespace

extern const Format kStreamFormat = {
    .name = "stream",
    .summary = "profconv's own stream (.pcs)",
    .has_magic = true,
    .recognizes = [](std::string_view head) { return stream::kMagic.starts_with(head); },
    .read = read_stream,
};

}  // namespace profconv
