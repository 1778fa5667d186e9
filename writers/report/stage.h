#pragma once

#include <memory>

#include "core/io/output.h"
#include "core/pipeline/stage.h"
#include "writers/report/catalogue.h"

namespace profconv::report {

// Gathers as much as the report needs, and writes it at the end. The settings must outlive the stage.
std::unique_ptr<Stage> make_report_stage(const Report& report, const Settings& settings, Output& output);

}  // namespace profconv::report
