#pragma once

#include <optional>
#include <vector>

#include "nes-sql/query/relation_binder.h"
#include "nes-sql/tree/signals.h"

namespace nes::sql {

// The input of a pattern: the rows of one or several streams, with the time, the keys, and what
// conditions and measures need of each row.
class PatternRows {
 public:
  static constexpr size_t kTimeColumn = 0;
  static constexpr size_t kFirstKeyColumn = 1;

  // The scopes of `streams` must take their variables as qualifiers.
  static absl::StatusOr<PatternRows> Make(std::vector<BoundRelation> streams,
                                          const PatternCore& core);

  size_t stream_count() const { return streams_.size(); }
  RowScope& scope(size_t stream) { return streams_[stream].relation.scope; }
  const Window& window() const { return window_; }

  // So far, and without the position.
  const Schema& schema() const { return schema_; }

  // Plans calls of LAG, after which that stream's scope knows them.
  absl::Status LookBack(size_t stream, const std::vector<const Term*>& calls);

  // The column of the time or the key that `value` is, if any.
  std::optional<size_t> FindCommon(size_t stream, const Expression& value) const;

  // The column that holds `value` in that stream's rows. In those of others it is NULL, unless it
  // is the time or a key.
  size_t Provide(size_t stream, const Expression& value);

  // Leaves out that stream's rows for which `condition` does not hold.
  void Filter(size_t stream, const Expression& condition);

  absl::StatusOr<Plan> Build(plan::KeyedOrder& order) const;

 private:
  struct Stream {
    BoundRelation relation;
    std::vector<Expression> common;  // The time and the keys.
  };

  struct Value {
    size_t stream;
    Expression expression;
  };

  absl::Status AddArrivalColumn();
  absl::Status AddCommonColumn(const Term& term);
  absl::StatusOr<Plan> BuildStream(size_t stream) const;

  Location time_location_;
  std::vector<Stream> streams_;
  Window window_;
  Schema schema_;
  std::vector<Value> values_;  // The columns after the keys.
};

}  // namespace nes::sql
