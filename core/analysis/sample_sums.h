#pragma once

#include <memory>
#include <vector>

#include "core/model/sample.h"

namespace profconv {

// Adds up rows that agree in stack, event and the chosen fields. The other fields are cleared.
class SampleSums {
 public:
  struct Fields {
    bool threads = false;
    bool labels = false;
    bool cpus = false;
  };

  explicit SampleSums(Fields kept);
  SampleSums(SampleSums&&) noexcept;
  ~SampleSums();

  void add(const Sample& row);
  void add(const Batch& batch);

  // In order of first appearance, which depends on no id.
  const std::vector<Sample>& rows() const { return rows_; }
  // Leaves the sums empty.
  std::vector<Sample> take_rows();
  // Whether the rows came from graph batches.
  bool is_graph() const { return is_graph_; }

 private:
  struct Index;

  // Past the end for a new one.
  uint32_t place_of(const Sample& row);
  Fields kept_;
  bool is_graph_ = false;
  std::vector<Sample> rows_;
  std::unique_ptr<Index> index_;
};

}  // namespace profconv
