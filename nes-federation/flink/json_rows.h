// Rows as Flink's JSON format has them, for the tables of flink_query.h.
#pragma once

#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

#include "nes-common/data/batch.h"
#include "nes-common/time/window.h"
#include "nes-runtime/output/output_format.h"

namespace nes::flink {

// Safe for concurrent use.
class InputEncoder {
 public:
  InputEncoder(Schema schema, size_t time_column, const Window& window);

  // Fails on a value that Flink would not take for what it is.
  absl::StatusOr<std::string> Encode(const Batch& rows, Arena& arena) const;

  // That closes the windows up to `end`.
  std::string EncodeMarker(Ticks end) const;

 private:
  std::string EncodeWith(bool are_markers, ColumnData milliseconds, const Batch& rows,
                         Arena& arena) const;

  const Schema schema_;
  const size_t time_column_;
  const Ticks millisecond_;
  std::unique_ptr<OutputFormat> format_;
};

// Passes on the rows of a file of results. Returns the greatest end that its markers have, or
// kStartOfTime.
absl::StatusOr<Ticks> ReadResults(const std::string& path, const Schema& schema, Arena& arena,
                                  absl::FunctionRef<absl::Status(const Batch&)> consume);

}  // namespace nes::flink
