// pprof's filters: focus, ignore, hide, show, show_from and prune_from.

#include <utility>

#include "core/model/stack_memo.h"
#include "transforms/filter/frame_pattern.h"
#include "transforms/filter/stack_editor.h"
#include "transforms/filter/stages.h"

namespace profconv {
namespace {

using Scope = FramePattern::Scope;

class PatternStage : public StackEditor {
 public:
  PatternStage(std::string option, const std::string& pattern, Scope scope = Scope::kNamesAndPaths)
      : pattern_(std::move(option), pattern, scope), scope_(scope) {}

  Needs needs() const final {
    return {.names = Needs::Names::kAtOnce, .lines = scope_ == Scope::kNamesAndPaths};
  }
  void finish() final { pattern_.warn_if_unmatched(profile(), diagnostics()); }

 protected:
  bool matches(LocationId location) { return pattern_.matches_any_frame(profile(), location); }
  bool matches(LocationId location, size_t depth) { return pattern_.matches(profile(), location, depth); }

 private:
  FramePattern pattern_;
  Scope scope_;
};

// Keeps the samples whose stack has a matching frame, or those whose stack has none.
class Focus final : public PatternStage {
 public:
  Focus(const std::string& pattern, bool keeps_matches)
      : PatternStage(keeps_matches ? "--focus" : "--ignore", pattern), keeps_matches_(keeps_matches) {}

 private:
  std::optional<StackId> edit(StackId stack) override {
    const bool has_match = has_match_.get(
        profile(), stack, [&](bool above, LocationId location) { return above || matches(location); });
    return has_match == keeps_matches_ ? std::optional(stack) : std::nullopt;
  }

  bool keeps_matches_;
  StackMemo<bool> has_match_;
};

// Keeps the frames that match, or those that do not.
class Show final : public PatternStage {
 public:
  Show(const std::string& pattern, bool keeps_matches)
      : PatternStage(keeps_matches ? "--show" : "--hide", pattern), keeps_matches_(keeps_matches) {}

 private:
  std::optional<StackId> edit(StackId stack) override {
    const StackId rest = rests_.get(profile(), stack, [&](StackId parent, LocationId location) {
      const std::optional<LocationId> kept = rest_of(location);
      return kept ? profile().add_stack(parent, *kept) : parent;
    });
    if (rest != StackId::kEmpty) return rest;
    if (keeps_matches_) return std::nullopt;
    if (!all_hidden_) all_hidden_ = profile().add_stack(StackId::kEmpty, profile().add_marker("[hidden]"));
    return all_hidden_;
  }

  std::optional<LocationId> rest_of(LocationId location) {
    Rest& rest = location_rests_[location];
    if (!std::exchange(rest.is_known, true)) {
      const std::span<const Frame> frames = profile().frames(location);
      std::vector<Frame> kept;
      for (size_t depth = 0; depth < frames.size(); ++depth) {
        if (matches(location, depth) == keeps_matches_) kept.push_back(frames[depth]);
      }
      if (!kept.empty()) rest.location = with_frames(location, kept);
    }
    return rest.location;
  }

  struct Rest {
    bool is_known = false;
    std::optional<LocationId> location;
  };

  bool keeps_matches_;
  StackMemo<StackId> rests_;
  IdMap<LocationId, Rest> location_rests_;
  std::optional<StackId> all_hidden_;
};

// Starts each stack at its outermost matching frame, and drops those that have none.
class ShowFrom final : public PatternStage {
 public:
  explicit ShowFrom(const std::string& pattern) : PatternStage("--show-from", pattern) {}

 private:
  std::optional<StackId> edit(StackId stack) override {
    const StackId rest = rests_.get(profile(), stack, [&](StackId parent, LocationId location) {
      if (parent != StackId::kEmpty) return profile().add_stack(parent, location);
      if (!matches(location)) return parent;
      size_t depth = 0;
      while (!matches(location, depth)) ++depth;
      return profile().add_stack(parent, with_frames(location, profile().frames(location).subspan(depth)));
    });
    return rest == StackId::kEmpty ? std::nullopt : std::optional(rest);
  }

  StackMemo<StackId> rests_;
};

// Ends each stack at its innermost matching frame.
class PruneFrom final : public PatternStage {
 public:
  explicit PruneFrom(const std::string& pattern) : PatternStage("--prune-from", pattern, Scope::kNames) {}

 private:
  struct State {
    StackId whole{};
    StackId pruned{};  // Empty until a frame matches.
  };

  std::optional<StackId> edit(StackId stack) override {
    const State state = states_.get(profile(), stack, [&](State above, LocationId location) {
      if (matches(location)) {
        size_t count = profile().frames(location).size();
        while (!matches(location, count - 1)) --count;
        above.pruned =
            profile().add_stack(above.whole, with_frames(location, profile().frames(location).first(count)));
      }
      return State{profile().add_stack(above.whole, location), above.pruned};
    });
    return state.pruned == StackId::kEmpty ? stack : state.pruned;
  }

  StackMemo<State> states_;
};

}  // namespace

std::unique_ptr<Stage> make_focus(const std::string& pattern) {
  return std::make_unique<Focus>(pattern, true);
}
std::unique_ptr<Stage> make_ignore(const std::string& pattern) {
  return std::make_unique<Focus>(pattern, false);
}
std::unique_ptr<Stage> make_hide(const std::string& pattern) {
  return std::make_unique<Show>(pattern, false);
}
std::unique_ptr<Stage> make_show(const std::string& pattern) { return std::make_unique<Show>(pattern, true); }
std::unique_ptr<Stage> make_show_from(const std::string& pattern) {
  return std::make_unique<ShowFrom>(pattern);
}
std::unique_ptr<Stage> make_prune_from(const std::string& pattern) {
  return std::make_unique<PruneFrom>(pattern);
}

}  // namespace profconv
