#include "core/base/diagnostics.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <utility>

#include "core/base/text.h"

namespace profconv {
namespace {

// Keeps a file with endless kinds of fault from flooding the terminal.
constexpr size_t kMostMessages = 200;

int64_t now_ms() {
  using std::chrono::steady_clock;
  return std::chrono::duration_cast<std::chrono::milliseconds>(steady_clock::now().time_since_epoch())
      .count();
}

}  // namespace

void print_message(std::string_view text) {
  std::fputs(fmt::format("profconv: {}\n", printable(text)).c_str(), stderr);
}

Diagnostics::Diagnostics(Level level)
    : level_(level),
      shows_progress_(level != Level::kQuiet && isatty(STDERR_FILENO) != 0),
      next_draw_ms_(now_ms() + 1000) {}

Diagnostics::~Diagnostics() { end_progress(); }

void Diagnostics::warn(std::string_view text, uint64_t count) {
  if (count > 0) add("warning: ", text, count);
}

void Diagnostics::note(std::string_view text) { add("note: ", text, 0); }

void Diagnostics::detail(std::string_view text) {
  if (level_ == Level::kVerbose) print_message(text);
}

void Diagnostics::add(std::string_view prefix, std::string_view text, uint64_t count) {
  if (level_ == Level::kQuiet) return;
  if (messages_.size() >= kMostMessages) text = "further messages were left out";
  const auto same = std::ranges::find(messages_, text, &Message::text);
  if (same == messages_.end()) {
    messages_.push_back({prefix, std::string(text), count});
  } else {
    same->count += count;
  }
}

void Diagnostics::progress(std::string_view label, uint64_t done, uint64_t total) {
  if (!shows_progress_ || total == 0 || now_ms() < next_draw_ms_) return;
  next_draw_ms_ = now_ms() + 100;
  constexpr size_t kBarWidth = 30;
  constexpr size_t kLabelWidth = 36;
  const double share = std::min(1.0, static_cast<double>(done) / static_cast<double>(total));
  label.remove_prefix(label.size() - std::min(label.size(), kLabelWidth));
  const std::string filled(static_cast<size_t>(share * kBarWidth), '#');
  std::fputs(
      fmt::format("\r[{:<{}}] {:3.0f}% {}\x1b[K", filled, kBarWidth, share * 100, printable(label)).c_str(),
      stderr);
  bar_is_drawn_ = true;
}

void Diagnostics::end_progress() {
  if (bar_is_drawn_) std::fputs("\r\x1b[K", stderr);
  bar_is_drawn_ = false;
}

std::vector<std::string> Diagnostics::take_lines() {
  std::vector<std::string> lines;
  for (const Message& message : std::exchange(messages_, {})) {
    lines.push_back(fmt::format("{}{}{}", message.prefix, message.text,
                                message.count > 1 ? fmt::format(" ({} times)", message.count) : ""));
  }
  return lines;
}

void Diagnostics::flush() {
  end_progress();
  for (const std::string& line : take_lines()) print_message(line);
}

}  // namespace profconv
