#include "core/model/info.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "core/base/error.h"

namespace profconv {
namespace {

void keep_first(std::string& ours, const std::string& theirs) {
  if (ours.empty()) ours = theirs;
}

void append_new(std::vector<std::string>& ours, const std::vector<std::string>& theirs) {
  const absl::flat_hash_set<std::string> known(ours.begin(), ours.end());
  for (const std::string& item : theirs) {
    if (!known.contains(item)) ours.push_back(item);
  }
}

}  // namespace

void Info::merge(const Info& other) {
  for (auto field : {&Info::command, &Info::host, &Info::os_release, &Info::architecture, &Info::drop_frames,
                     &Info::keep_frames, &Info::doc_url}) {
    keep_first(this->*field, other.*field);
  }
  append_new(comments, other.comments);
  if (start_unix_ns == 0 || (other.start_unix_ns != 0 && other.start_unix_ns < start_unix_ns)) {
    start_unix_ns = other.start_unix_ns;
  }
  if (__builtin_add_overflow(duration_ns, other.duration_ns, &duration_ns) ||
      __builtin_add_overflow(lost_samples, other.lost_samples, &lost_samples)) {
    throw Error("the inputs' durations or lost samples add up to more than 63 bits hold");
  }
  if (!default_event) default_event = other.default_event;
  if (period_type.empty() && period_unit.empty() && period == 0) {
    period_type = other.period_type;
    period_unit = other.period_unit;
    period = other.period;
  }
}

void SymbolOptions::merge(const SymbolOptions& inherited) {
  append_new(binaries, inherited.binaries);
  append_new(search_dirs, inherited.search_dirs);
  append_new(perf_maps, inherited.perf_maps);
  keep_first(symfs, inherited.symfs);
  keep_first(kallsyms, inherited.kallsyms);
  keep_first(vmlinux, inherited.vmlinux);
  no_inline |= inherited.no_inline;
}

}  // namespace profconv
