#include "tools/signals.h"

#include <unistd.h>

#include <csignal>
#include <string_view>

#include "core/io/output.h"

namespace profconv {
namespace {

void say(std::string_view line) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line.data(), line.size());
}

// Dying of the signal itself tells a calling shell to stop too.
void on_stop(int number) {
  remove_temporary_outputs();
  say(number == SIGINT ? "profconv: interrupted\n" : "profconv: terminated\n");
  std::signal(number, SIG_DFL);
  raise(number);
}

void on_lost_page(int /*number*/) {
  remove_temporary_outputs();
  say("profconv: a file shrank or became unreadable while it was being read\n");
  _exit(1);
}

}  // namespace

void handle_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // nohup and background jobs arrive with some of these ignored, and should stay so.
    if (std::signal(number, on_stop) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  std::signal(SIGBUS, on_lost_page);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace profconv
