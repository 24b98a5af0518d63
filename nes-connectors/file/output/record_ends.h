#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/strings/string_view.h"

#include "nes-common/options.h"

namespace nes {

// Finds where the records end in what a sink is given to write. For a format whose bytes do not
// show that for certain, all of one write counts as one record.
class RecordEnds {
 public:
  // `options` are the sink's, with those of its format.
  explicit RecordEnds(const Options& options);

  // The size of the first of `records`, which are whole.
  size_t MeasureFirst(absl::string_view records) const;

  // The size of as many of them as fit into `room`, which may be none.
  size_t MeasureFitting(absl::string_view records, size_t room) const;

 private:
  enum class Rule : uint8_t { kUnknown, kAtTerminator, kAtTerminatorOutsideQuotes };

  Rule rule_ = Rule::kUnknown;
  char terminator_;
};

}  // namespace nes
