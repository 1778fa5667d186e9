#pragma once

#include <span>
#include <string>

#include "core/analysis/sample_sums.h"
#include "core/pipeline/format.h"
#include "core/pipeline/stage.h"

namespace profconv {

struct ReadOptions {
  std::string format;  // Empty to go by content.
  size_t input_count = 1;
  bool compares = false;
  bool labels_source = false;
  bool salvage = false;
};

// The format that `input` starts like, or null.
const Format* recognize(Input& input, std::span<const Format* const> formats);

// The head of a pipeline: reads inputs one after another into one profile, and joins their events.
class Intake {
 public:
  Intake(Profile& profile, Diagnostics& diagnostics, Stage& first, const Needs& needs, ReadOptions options);

  void read(Input& input, std::span<const Format* const> formats);
  // Hands over what was held back. The stages' finish() comes next.
  void finish();
  // The number of samples read.
  int64_t samples() const { return samples_; }

  // For Source.
  void take(Batch& batch, const std::string& input_name);
  Profile& profile() const { return profile_; }
  Diagnostics& diagnostics() const { return diagnostics_; }
  const Needs& needs() const { return needs_; }
  const ReadOptions& options() const { return options_; }
  bool joins_inputs() const { return options_.input_count > 1; }

 private:
  struct Magnitudes {
    int64_t values = 0;
    int64_t counts = 0;
  };

  const Format& choose_format(Input& input, std::span<const Format* const> formats) const;
  void check_sums(const Batch& batch, const std::string& input_name);
  void hold_bare_weights(Batch& batch);

  Profile& profile_;
  Diagnostics& diagnostics_;
  Stage& first_;
  Needs needs_;
  ReadOptions options_;
  size_t inputs_read_ = 0;
  int64_t samples_ = 0;
  Sample previous_{.event = EventId{UINT32_MAX}};
  IdMap<EventId, Magnitudes> magnitudes_;
  // Whether collapsed weights need decimals is known only after the last input.
  SampleSums bare_weights_{{.threads = true, .labels = true}};
};

}  // namespace profconv
