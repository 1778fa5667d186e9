#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "writers/report/table.h"

namespace profconv::report {

// Some rows of a table as aligned, inert text.
class Layout {
 public:
  static constexpr size_t kUnbounded = SIZE_MAX;
  // Takes a line piece by piece.
  using Painter = std::function<void(std::string_view text, Tone tone)>;

  // The table and the rows must outlive the layout.
  Layout(const Table& table, std::span<const uint32_t> rows, size_t width);

  void paint_titles(const Painter& paint) const;
  // `index` counts within the rows.
  void paint_row(size_t index, const Painter& paint) const;

 private:
  struct Slot {
    const Field* field;
    size_t width;
    std::string cells = {};  // One after another.
    std::vector<size_t> starts = {0};
    std::vector<Tone> tones = {};

    void add_cell(uint32_t row);
    std::string_view cell(size_t index) const {
      return std::string_view(cells).substr(starts[index], starts[index + 1] - starts[index]);
    }
  };

  void narrow();
  // Returns the columns that are left.
  size_t paint_cell(const Slot& slot, std::string_view text, Tone tone, size_t room,
                    const Painter& paint) const;

  const Table& table_;
  std::span<const uint32_t> rows_;
  std::vector<uint32_t> places_;  // Of each row's cells in the slots.
  size_t width_;
  std::vector<Slot> slots_;
};

}  // namespace profconv::report
