#pragma once

#include "writers/report/catalogue.h"

namespace profconv::browse {

// The browser gathers its samples as a report does. Throws Error::usage if it could not be opened.
const report::Report& browser(const std::string& output_path);

}  // namespace profconv::browse
