#pragma once

#include <functional>

#include "core/io/file.h"
#include "core/io/output.h"
#include "core/model/sample.h"

namespace profconv {

// Rows in a temporary file, so that waiting for the last one takes no memory.
class Spool {
 public:
  Spool();

  void add(const Batch& batch);
  void replay(const std::function<void(Batch&)>& consume);

 private:
  Descriptor file_;
  Output output_;
  size_t size_ = 0;
};

}  // namespace profconv
