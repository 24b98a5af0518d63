// A source's way from bytes to rows, without threads or a plan.
#pragma once

#include <cstddef>
#include <cstdint>
#include <ostream>
#include <string>

#include "absl/status/statusor.h"

#include "nes-runtime/input/format/input_format.h"

namespace nes::test {

struct ReadResult {
  std::string rows;  // As the JSON sink writes them.
  uint64_t bad_records = 0;
  uint64_t malformed_values = 0;
  std::string error;

  bool operator==(const ReadResult&) const = default;
  friend std::ostream& operator<<(std::ostream& stream, const ReadResult& result) {
    return stream << result.rows << result.bad_records << " bad, " << result.malformed_values
                  << " malformed " << result.error;
  }
};

// REQUIRES: they are valid for a File.
Options SourceOptions(Options::Values given);

// With the header.
std::string Write(const Options::Values& sink_options, const Schema& schema, const Batch& batch);

absl::StatusOr<Expectation> Infer(absl::string_view bytes, Options::Values given);

// Bad records are skipped.
ReadResult Read(absl::string_view bytes, const Expectation& expected, size_t block_size,
                bool is_live = false);

}  // namespace nes::test
