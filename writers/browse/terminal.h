#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "writers/report/table.h"

struct screen;

namespace profconv::browse {

struct Key {
  enum class Kind {
    kText,
    kUp,
    kDown,
    kLeft,
    kRight,
    kPageUp,
    kPageDown,
    kHome,
    kEnd,
    kEnter,
    kErase,
    kEscape,
    kOther,
    kHangUp
  };

  Kind kind;
  std::string text = {};  // One character, in UTF-8.
};

// The user's terminal, whatever standard input and output are. It is put back as it was on destruction, and
// on any signal that ends the process and can be caught.
class Terminal {
 public:
  // Throws Error::usage if the process has no terminal.
  static void check();

  Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  size_t width() const;
  size_t height() const;

  void start_screen();
  // Lines past the bottom are dropped. A marked line is shown in reverse.
  void start_line(size_t line, bool is_marked = false);
  // `text` must be printable, and fit the rest of the line.
  void paint(std::string_view text, report::Tone tone);
  void show_screen();

  // Waits. A new size is kOther.
  Key read_key();

 private:
  std::unique_ptr<FILE, int (*)(FILE*)> device_;
  screen* screen_ = nullptr;
  bool has_colour_ = false;
  bool is_on_screen_ = false;
  bool is_marked_ = false;
};

}  // namespace profconv::browse
