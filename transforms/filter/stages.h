#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/pipeline/stage.h"
#include "transforms/filter/value_list.h"

// The stages that `filter` is made of. What they take by reference must outlive them.
namespace profconv {

// All that is asked of one column.
struct Condition {
  Column column;
  ValueList wanted = {};
  ValueList unwanted = {};
  // perf's meaning of a symbol: a function stands for the code inlined into it too.
  bool includes_inlined_code = false;
};
std::unique_ptr<Stage> make_where(const Condition& condition);

// Throws Error::usage unless `ranges` are as `perf report --time` takes them.
std::unique_ptr<Stage> make_time_filter(const std::string& ranges);

// These take an RE2 pattern, and throw Error::usage on a bad one.
std::unique_ptr<Stage> make_focus(const std::string& pattern);
std::unique_ptr<Stage> make_ignore(const std::string& pattern);
std::unique_ptr<Stage> make_hide(const std::string& pattern);
std::unique_ptr<Stage> make_show(const std::string& pattern);
std::unique_ptr<Stage> make_show_from(const std::string& pattern);
std::unique_ptr<Stage> make_prune_from(const std::string& pattern);

enum class CallStackMode { kAll, kUserOnly, kUserPlusOne };
std::unique_ptr<Stage> make_system_frame_remover(CallStackMode mode);

}  // namespace profconv
