#include "transforms/filter/frame_pattern.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "core/analysis/shown_functions.h"
#include "core/base/error.h"
#include "transforms/filter/nearest.h"

namespace profconv {

FramePattern::FramePattern(std::string option, const std::string& pattern, Scope scope)
    : option_(std::move(option)), expression_(std::make_unique<RE2>(pattern, RE2::Quiet)), scope_(scope) {
  if (!expression_->ok()) {
    throw Error::usage(fmt::format(
        "{} takes a regular expression (RE2), and '{}' is none: {}; \\Q...\\E quotes a plain name", option_,
        pattern, expression_->error()));
  }
}

FramePattern::~FramePattern() = default;

bool FramePattern::matches_text(const Profile& profile, StringId text) {
  if (text == StringId::kEmpty) return false;
  std::optional<bool>& known = by_text_[text];
  if (!known) {
    const std::string_view bytes = profile.text(text);
    known = RE2::PartialMatch(re2::StringPiece(bytes.data(), bytes.size()), *expression_);
    has_matched_ |= *known;
  }
  return *known;
}

bool FramePattern::matches_name(Profile& profile, FunctionId function) {
  std::optional<bool>& known = by_function_[function];
  if (!known) {
    const StringId shown = profile.add_string(shown_name(profile, function, false));
    names_seen_.push_back(shown);
    known = matches_text(profile, shown) || matches_text(profile, profile.function(function).name);
  }
  return *known;
}

bool FramePattern::matches(Profile& profile, LocationId location, size_t depth) {
  const Location entry = profile.location(location);
  const Frame frame = entry.frames[depth];
  if (matches_name(profile, frame.function)) return true;
  return scope_ == Scope::kNamesAndPaths &&
         (matches_text(profile, frame.file) || matches_text(profile, profile.module(entry.module).path));
}

bool FramePattern::matches_any_frame(Profile& profile, LocationId location) {
  std::optional<bool>& known = by_location_[location];
  if (!known) {
    known = false;
    for (size_t depth = 0; depth < profile.frames(location).size() && !*known; ++depth) {
      known = matches(profile, location, depth);
    }
  }
  return *known;
}

void FramePattern::warn_if_unmatched(const Profile& profile, Diagnostics& diagnostics) const {
  if (has_matched_ || names_seen_.empty()) return;
  std::vector<std::string_view> names;
  names.reserve(names_seen_.size());
  for (const StringId name : names_seen_) names.push_back(profile.text(name));
  diagnostics.warn(fmt::format("{} '{}' matches nothing; {}", option_, expression_->pattern(),
                               nearest_names(expression_->pattern(), std::move(names))));
}

}  // namespace profconv
