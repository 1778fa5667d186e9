#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/diagnostics.h"
#include "core/io/file.h"
#include "core/model/info.h"

namespace profconv::report {

// Finds the source files that a profile names, and reads them as far as they are asked for.
class SourceFiles {
 public:
  SourceFiles(const SymbolOptions& options, Diagnostics& diagnostics)
      : options_(options), diagnostics_(diagnostics) {}

  // Nothing if the file, or a line of that number, is not there.
  std::optional<std::string> line(const std::string& path, int64_t number);

 private:
  struct File {
    std::shared_ptr<const void> owner;
    std::vector<std::string_view> lines;
    std::string_view rest;
  };

  File open(const std::string& path);
  std::shared_ptr<const MappedFile> find(const std::string& path) const;

  const SymbolOptions& options_;
  Diagnostics& diagnostics_;
  std::map<std::string, File> files_;
};

}  // namespace profconv::report
