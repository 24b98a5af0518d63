#include "nes-sql/time/provenance.h"

#include <utility>
#include <vector>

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
         plan.As<plan::Limit>() != nullptr || plan.As<plan::Sort>() != nullptr;
}

absl::StatusOr<Plan> Originate(const Plan& plan, Kind kind) {
  if (kind == Kind::kArrival) {
    return InvalidInput(
        "These rows come from an earlier window, join or OVER, and have no time of arrival. Name "
        "the "
        "time first, as in TUMBLING(start, SIZE 1 MIN).");
  }
  const auto* lookback = plan.As<plan::Lookback>();
  const Expression position = lookback != nullptr
                                  ? Expression::ColumnOf(plan.schema(), lookback->position_column)
                                  : Expression::Literal(Constant::Integer(Type::kUInt64, 0));
  return Extend(plan::Project::Keeping(plan.schema()), plan, kind, position);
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
  if (project == nullptr && !IsTransparent(plan)) return Originate(plan, next.kind);
  std::vector<Plan> inputs = plan.inputs();
  for (Plan& input : inputs) {
    NES_ASSIGN_OR_RETURN(input, Carry(input, next));
  }
  if (project == nullptr) return plan.WithInputs(std::move(inputs));
  return Extend(*project, inputs[0], next.kind, LastColumnOf(inputs[0]));
}

}  // namespace

Expression AddPosition(Plan& plan) {
  plan::Provenance first{.kind = Kind::kPosition};
  plan = Carry(plan, first).value();  // Any row has one.
  return LastColumnOf(plan);
}

absl::StatusOr<Expression> AddArrivalTime(Plan& plan) {
  plan::Provenance first{.kind = Kind::kArrival};
  NES_ASSIGN_OR_RETURN(plan, Carry(plan, first));
  return LastColumnOf(plan);
}

}  // namespace nes::sql
