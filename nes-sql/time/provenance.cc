#include "nes-sql/time/provenance.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "nes-plan/analysis/expansion.h"
#include "nes-plan/analysis/ordered_shape.h"
#include "nes-plan/operators/position.h"

namespace nes::sql {
namespace {

using Kind = plan::Provenance::Kind;

Expression LastColumnOf(const Plan& plan) {
  return Expression::ColumnOf(plan.schema(), plan.schema().size() - 1);
}

Plan Extend(plan::Project project, const Plan& input, Kind kind, Expression value) {
  project.Add(plan::Provenance{kind}.ToColumn().name, std::move(value));
  return {std::move(project), {input}};
}

// Whether the operator passes on whatever columns its input has.
bool IsTransparent(const Plan& plan) {
  return plan.As<plan::Filter>() != nullptr || plan.As<plan::Union>() != nullptr ||
         plan.As<plan::Limit>() != nullptr || plan.As<plan::Sort>() != nullptr || IsExpansion(plan);
}

// Rows that an operator passes on keep their order among each other, after those of earlier
// sources.
Expression ContinuePositions(const Plan& plan, plan::Provenance& next) {
  Expression first =
      Expression::Literal({.type = Type::kUInt64, .bits = plan::FirstPositionOf(next.ordinal)});
  const bool is_first = next.ordinal == 0;
  plan.ForEach([&](const Plan& step) { next.ordinal += step.inputs().empty() ? 1 : 0; });
  const std::optional<OrderedShape> shape = OrderedShapeOf(plan);
  if (!shape || !shape->first_kept) return first;
  Expression own =
      Expression::ColumnOf(plan.schema(), *shape->first_kept + shape->orders[0].position_column);
  if (is_first) return own;
  return Expression::Call(own.type() == Type::kText ? "ORDER_KEY" : "+", {first, own}).value();
}

absl::StatusOr<Plan> Originate(const Plan& plan, plan::Provenance& next) {
  if (next.kind == Kind::kWeight) {
    return InvalidInput(
        "These rows come from an earlier window, join or OVER. Take SEEN_SHARE() in the first "
        "aggregate and pass it on, or see the query's share in `status`.");
  }
  if (next.kind == Kind::kArrival) {
    return InvalidInput(
        "These rows come from an earlier window, join or OVER, and have no time of arrival. Name "
        "the time first, as in TUMBLING(start, SIZE 1 MIN).");
  }
  return Extend(plan::Project::Keeping(plan.schema()), plan, next.kind,
                ContinuePositions(plan, next));
}

// Makes the position in the last column a text that also sorts by `ordinal`.
Plan RefinePosition(const Plan& plan, Expression ordinal) {
  plan::Project project = plan::Project::Keeping(plan.schema());
  project.schema.pop_back();
  project.expressions.pop_back();
  return Extend(std::move(project), plan, Kind::kPosition,
                Expression::Call("ORDER_KEY", {LastColumnOf(plan), std::move(ordinal)}).value());
}

bool HasRefinedPosition(const Plan& plan) { return plan.schema().back().type == Type::kText; }

// The branches of a union must agree on the type of the position.
void RefineAllIfAny(std::vector<Plan>& inputs) {
  if (std::ranges::none_of(inputs, HasRefinedPosition)) return;
  const Expression zero = Expression::Literal(Constant::Integer(Type::kInt64, 0));
  for (Plan& input : inputs) {
    if (!HasRefinedPosition(input)) input = RefinePosition(input, zero);
  }
}

// `next` says what to add to the next source.
absl::StatusOr<Plan> Carry(const Plan& plan, plan::Provenance& next) {
  if (plan.As<plan::Source>() != nullptr) {
    plan::Source source = *plan.As<plan::Source>();
    source.provenance.push_back(next);
    ++next.ordinal;
    return Plan(std::move(source), {}, plan.worker());
  }
  const auto* project = plan.As<plan::Project>();
  if (project == nullptr && !IsTransparent(plan)) return Originate(plan, next);
  std::vector<Plan> inputs = plan.inputs();
  for (Plan& input : inputs) {
    NES_ASSIGN_OR_RETURN(input, Carry(input, next));
  }
  if (project != nullptr) return Extend(*project, inputs[0], next.kind, LastColumnOf(inputs[0]));
  RefineAllIfAny(inputs);
  Plan carried = plan.WithInputs(std::move(inputs));
  const bool makes_several = IsExpansion(plan) && plan.As<plan::Infer>() == nullptr;
  if (!makes_several || next.kind != Kind::kPosition) return carried;
  return RefinePosition(carried,
                        Expression::ColumnOf(carried.schema(), ShapeOf(plan)->ordinal_column()));
}

absl::StatusOr<Expression> Add(Kind kind, Plan& plan) {
  plan::Provenance first{.kind = kind};
  NES_ASSIGN_OR_RETURN(plan, Carry(plan, first));
  return LastColumnOf(plan);
}

}  // namespace

Expression AddPosition(Plan& plan) {
  return Add(Kind::kPosition, plan).value();  // Any row has one.
}

absl::StatusOr<Expression> AddArrivalTime(Plan& plan) { return Add(Kind::kArrival, plan); }

absl::StatusOr<Expression> AddWeight(Plan& plan) { return Add(Kind::kWeight, plan); }

}  // namespace nes::sql
