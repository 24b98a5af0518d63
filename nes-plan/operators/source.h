#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "nes-common/data/schema.h"
#include "nes-common/time/window.h"
#include "nes-plan/connector.h"
#include "nes-plan/expression.h"

namespace nes::plan {

// Time belongs to the source. Wherever the window runs, the source's worker computes each row's
// time before any filter, derives the watermark from it, and leaves out the rows that are late.
struct EventTime {
  Expression time;  // Over the source's output.
  Window window;    // The first one that the rows reach.
};

// A column that says where a row came from, and that SQL cannot name.
struct Provenance {
  enum class Kind : uint8_t {
    kArrival,   // The worker's clock, in milliseconds, when it read the row.
    kPosition,  // Grows with `ordinal`, then from row to row. It breaks ties in time.
    kWeight,    // How many rows of its source it stands for, with those that were shed. A FLOAT64.
  };

  Kind kind = Kind::kArrival;
  uint16_t ordinal = 0;  // Of the source, among those whose rows meet.

  Column ToColumn() const;
};

// One physical source. It yields the columns of its data, and then its provenance.
struct Source {
  Connector connector;
  Schema schema;  // Of the data.
  std::vector<Provenance> provenance;
  std::optional<EventTime> event_time;
  // Columns that are shipped though the query does not read them. Their faults go unreported, and
  // so they come out nullable.
  std::set<size_t> unread_columns;
  // The query gives nothing before this source has ended, so a live one is refused.
  bool must_end = false;
  // The schema was guessed from the start of the data, so a value that does not fit it is an error.
  bool is_inferred = false;
  // Its id in the catalog; 0 for an inline source.
  uint64_t physical_id = 0;
  // Tells apart the physical sources of one logical source that have the same connector. Such twins
  // are different streams, and do not share a connection.
  uint32_t twin = 0;

  Schema Output() const;
  bool KeepsArrivalTime() const;
};

// The error for a live source that must end.
absl::Status WouldWaitForEver(absl::string_view source_name);

}  // namespace nes::plan
