// When each record of a replay is due.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "nes-runtime/input/format/record_stream.h"

namespace nes {

// Not safe for concurrent use.
class Timetable {
 public:
  // The bytes from `offset` up to the next departure. Bad records go with the one before them.
  struct Departure {
    size_t offset = 0;
    absl::Duration due;  // After the start. It never falls.
  };

  // By rows_per_second, or by replay_speed and its time_column.
  static absl::StatusOr<Timetable> Make(const Expectation& expected);

  // For the next records. The first departure is at offset 0.
  std::vector<Departure> Schedule(const RecordRun& run, Arena& arena);

  // The event time that is due at the start, once it is known.
  std::optional<absl::Time> origin() const { return origin_; }

 private:
  Timetable() = default;

  std::vector<std::optional<absl::Time>> ReadTimes(Records& records, Arena& arena) const;

  double speed_ = 1;  // In rows, or in seconds of event time, for each second.
  std::optional<size_t> time_index_;
  Column time_column_;
  std::optional<absl::Time> origin_;
  uint64_t rows_ = 0;
  absl::Duration due_;
};

}  // namespace nes
