// The one look at the start of an input, which finds its encoding and lets its format find the
// rest.
#pragma once

#include <cstddef>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "nes-runtime/input/format/input_format.h"

namespace nes {

// The first bytes of an input, as they came.
struct InputStart {
  absl::string_view bytes;  // Those beyond kSampleSize do not count.
  bool is_whole = false;
};

struct DecodedSample {
  Sample sample;
  std::string encoding;
  size_t mark_size = 0;  // Of the byte-order mark that the sample lacks, once decoded.
};

// The result lives in `arena`.
DecodedSample DecodeSample(InputStart start, const InputFormatFactory& format,
                           const Options& options, Arena& arena);

struct Interpretation {
  std::string encoding;  // For a Decoder.
  Detection detection;   // Its preamble includes the byte-order mark.
  size_t preamble_lines = 0;
};

absl::StatusOr<Expectation> Expect(const Connector& source, Schema schema, bool is_inferred);

// REQUIRES: the options name a registered format.
absl::StatusOr<Interpretation> Interpret(InputStart start, const Expectation& expected);

const InputFormatFactory& FormatOf(const Options& options);

}  // namespace nes
