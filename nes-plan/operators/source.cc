#include "nes-plan/operators/source.h"

#include "nes-common/status.h"

namespace nes::plan {

Column Provenance::ToColumn() const {
  if (kind == Kind::kWeight) return {.name = {"#weight"}, .type = Type::kFloat64};
  return {.name = {kind == Kind::kArrival ? "#arrival" : "#position"}, .type = Type::kUInt64};
}

Schema Source::Output() const {
  Schema output = schema;
  for (size_t column = 0; column < schema.size(); ++column) {
    if (unread_columns.contains(column)) output[column].nullable = true;
  }
  for (const Provenance& added : provenance) output.push_back(added.ToColumn());
  return output;
}

bool Source::KeepsArrivalTime() const {
  if (!event_time || event_time->time.kind() != Expression::Kind::kColumn) return false;
  const size_t column = event_time->time.column();
  return column >= schema.size() &&
         provenance[column - schema.size()].kind == Provenance::Kind::kArrival;
}

absl::Status WouldWaitForEver(absl::string_view source_name) {
  return InvalidInput(
      "Without a window, aggregates, joins, GROUP BY, DISTINCT and ORDER BY wait for the end of "
      "their input, and %s is live. Add a window, such as WINDOW TUMBLING(ts, SIZE 1 MIN).",
      source_name);
}

}  // namespace nes::plan
