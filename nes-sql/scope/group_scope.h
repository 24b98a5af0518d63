#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "nes-sql/scope/row_scope.h"
#include "nes-sql/time/window_binder.h"
#include "nes-sql/tree/query.h"

namespace nes::sql {

// One group in one window, as the select list and HAVING see it. It collects the aggregates that
// they call, and then builds the operator.
class GroupScope final : public SelectScope {
 public:
  // `rows` is the scope of the window's input, and must outlive this one.
  GroupScope(RowScope& rows, BoundWindow window);

  // Add all keys, then resolve every aggregate that is to be used, and then build.
  absl::Status AddKey(const Term& key, const std::vector<SelectItem>& items);

  void AddKey(const Expression& key);
  absl::StatusOr<Plan> Build() const;

  bool has_keys() const { return !aggregate_.keys.empty(); }

  // The columns that resolved expressions refer to.
  Schema schema() const { return aggregate_.ResultSchema(); }

  absl::StatusOr<plan::Project> Star(const std::optional<Identifier>& qualifier) const override;

 private:
  absl::StatusOr<std::optional<Expression>> ResolveOwn(const Term& term) override;
  absl::StatusOr<Expression> ResolveName(const Term& term);
  absl::Status ExplainUngrouped(const Term& name, const Expression& column) const;
  absl::StatusOr<Expression> ResolveAggregate(const Term& term);
  absl::StatusOr<plan::Project> BindArguments(const Term& call, const AggregateFunction& function);
  std::optional<size_t> FindOwn(const Term& term) const;
  std::optional<Expression> FindKey(const Expression& expression) const;
  size_t FirstVisibleColumn() const;
  Name NameAfter(const Expression& expression) const;
  Name DefaultName(const AggregateFunction& function, const std::vector<Expression>& arguments);
  Expression Position();

  RowScope& rows_;
  BoundWindow window_;
  Aggregate aggregate_;
  plan::Project keys_;
  std::vector<plan::Project> arguments_;  // Of each call.
  std::optional<Expression> position_;
  std::optional<Expression> weight_;
  size_t computed_arguments_ = 0;
};

}  // namespace nes::sql
