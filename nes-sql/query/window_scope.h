#pragma once

#include <optional>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-plan/plan.h"
#include "nes-sql/query/row_scope.h"
#include "nes-sql/tree/query.h"

namespace nes::sql {

// One group in one window, as the select list and HAVING see it. It collects the aggregates that
// they call, and then builds the operator.
class WindowScope final : public Scope {
 public:
  // `rows` is the window's input, and must outlive the scope.
  explicit WindowScope(RowScope& rows) : rows_(rows) {}

  // Call these first, in this order.
  absl::Status SetWindow(const WindowClause& clause);
  absl::Status AddKey(const Term& key, const std::vector<SelectItem>& items);

  // From now on the names of `output` come before any others. For HAVING.
  void PreferOutput(plan::Project output) { output_ = std::move(output); }

  absl::StatusOr<std::optional<Expression>> Resolve(const Term& term) override;

  // The columns that resolved expressions refer to.
  Schema schema() const { return aggregate_.ResultSchema(); }

  // The aggregate over `input`, whose rows are those of `rows`.
  absl::StatusOr<Plan> Build(const Plan& input) const;

 private:
  absl::StatusOr<Expression> ResolveName(const Term& term);
  absl::StatusOr<Expression> ResolveAggregate(const Term& term);
  std::optional<Expression> FindKey(const Expression& expression) const;
  Name NameAfter(const Expression& expression) const;
  Name DefaultName(const Term& call, const std::vector<Expression>& arguments);

  RowScope& rows_;
  Location time_location_;
  Aggregate aggregate_;
  plan::Project input_;                             // The time and the keys.
  std::vector<std::vector<Expression>> arguments_;  // Of each call.
  plan::Project output_;
  size_t computed_arguments_ = 0;
};

}  // namespace nes::sql
