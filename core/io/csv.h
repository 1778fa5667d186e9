#pragma once

#include <string>
#include <string_view>

#include "core/io/output.h"

namespace profconv {

// A character, or one of comma, semicolon, colon and tab.
char parse_csv_delimiter(std::string_view text);

// Writes RFC 4180 records.
class CsvWriter {
 public:
  CsvWriter(Output& output, char delimiter) : output_(output), delimiter_(delimiter) {}

  // Text from a profile. It stays text in a spreadsheet: what could start a formula gets a leading '.
  void text(std::string_view value) { encoded(encode(value)); }
  // A number of our own making, which may start with a minus.
  void number(std::string_view digits);
  // text() in two steps, for values that repeat.
  std::string encode(std::string_view value) const;
  void encoded(std::string_view field);
  void end_row();

 private:
  Output& output_;
  char delimiter_;
  bool is_row_open_ = false;
};

}  // namespace profconv
