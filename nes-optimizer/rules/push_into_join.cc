// Conditions move into a join, where they can become its keys, and on to its inputs. One that could
// fail the query stays: further down it would see rows that it never saw before.
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "nes-optimizer/rule.h"
#include "nes-plan/analysis/column_references.h"
#include "nes-plan/analysis/conjunction.h"
#include "nes-plan/analysis/fold_constants.h"

namespace nes {
namespace {

using plan::Join;

// Makes `condition` a filter on `input` if it reads only that, whose columns begin at `first`.
bool MoveToInput(const Expression& condition, size_t width, size_t first, Plan& input) {
  const std::optional<Expression> moved = RestrictTo(condition, width, first, input.schema());
  if (!moved || MayFail(condition)) return false;
  input = Plan(plan::Filter{*moved}, {input});
  return true;
}

// `may_filter` says for each side whether to try. `first` is where the left columns begin.
bool MoveToEitherInput(const Expression& condition, size_t first, std::array<bool, 2> may_filter,
                       std::vector<Plan>& inputs) {
  const size_t middle = first + inputs[Join::kLeft].schema().size();
  const size_t width = middle + inputs[Join::kRight].schema().size();
  return (may_filter[Join::kLeft] && MoveToInput(condition, width, first, inputs[Join::kLeft])) ||
         (may_filter[Join::kRight] && MoveToInput(condition, width, middle, inputs[Join::kRight]));
}

// A side that may be padded cannot be filtered early: its rows' partners would come out with NULLs.
std::optional<Plan> PushFilterIntoJoin(const Plan& plan) {
  const auto* filter = plan.As<plan::Filter>();
  if (filter == nullptr || plan.input().As<Join>() == nullptr) return std::nullopt;
  Join join = *plan.input().As<Join>();
  std::vector<Plan> inputs = plan.input().inputs();
  const Schema pair = Join::PairSchema(inputs[0].schema(), inputs[1].schema());
  const auto [keeps_left, keeps_right] = join.keeps_unmatched;

  const std::vector<Expression> conditions = SplitConjunction(filter->condition);
  std::vector<Expression> within = SplitConjunction(join.condition);
  std::vector<Expression> above;
  for (const Expression& condition : conditions) {
    if (MoveToEitherInput(condition, Join::kBoundColumns, {!keeps_right, !keeps_left}, inputs))
      continue;
    const auto paired = RestrictTo(condition, plan.schema().size(), Join::kBoundColumns, pair);
    if (paired && !keeps_left && !keeps_right && !MayFail(condition)) {
      within.push_back(*paired);
    } else {
      above.push_back(condition);
    }
  }
  const absl::StatusOr<Expression> join_condition = Conjoin(within);
  const absl::StatusOr<Expression> rest = Conjoin(above);
  if (above.size() == conditions.size() || !join_condition.ok() || !rest.ok()) return std::nullopt;
  join.condition = *join_condition;
  const Plan joined(std::move(join), std::move(inputs));
  return above.empty() ? joined : Plan(plan::Filter{*rest}, {joined});
}

// A side that keeps its unmatched rows cannot be filtered early: they have to come out.
std::optional<Plan> PushJoinConditionToInputs(const Plan& plan) {
  if (plan.As<Join>() == nullptr) return std::nullopt;
  Join join = *plan.As<Join>();
  std::vector<Plan> inputs = plan.inputs();
  const auto [keeps_left, keeps_right] = join.keeps_unmatched;
  std::vector<Expression> conditions = SplitConjunction(join.condition);
  const size_t moved = std::erase_if(
      conditions,
      [&, may_filter = std::array{!keeps_left, !keeps_right}](const Expression& condition) {
        return MoveToEitherInput(condition, 0, may_filter, inputs);
      });
  const absl::StatusOr<Expression> rest = Conjoin(std::move(conditions));
  if (moved == 0 || !rest.ok()) return std::nullopt;
  join.condition = *rest;
  return Plan(std::move(join), std::move(inputs));
}

// Only to the left: without some right rows, others would be the latest.
std::optional<Plan> PushFilterIntoAsOfJoin(const Plan& plan) {
  const auto* filter = plan.As<plan::Filter>();
  if (filter == nullptr || plan.input().As<plan::AsOfJoin>() == nullptr) return std::nullopt;
  std::vector<Plan> inputs = plan.input().inputs();
  std::vector<Expression> conditions = SplitConjunction(filter->condition);
  const size_t moved = std::erase_if(conditions, [&](const Expression& condition) {
    return MoveToInput(condition, plan.schema().size(), 0, inputs[Join::kLeft]);
  });
  const absl::StatusOr<Expression> rest = Conjoin(conditions);
  if (moved == 0 || !rest.ok()) return std::nullopt;
  const Plan joined = plan.input().WithInputs(std::move(inputs));
  return conditions.empty() ? joined : Plan(plan::Filter{*rest}, {joined});
}

const RuleRegistration kIntoAsOfJoin({.name = "push_filter_into_as_of_join",
                                      .apply = PushFilterIntoAsOfJoin});
const RuleRegistration kIntoJoin({.name = "push_filter_into_join", .apply = PushFilterIntoJoin});
const RuleRegistration kToInputs({.name = "push_join_condition",
                                  .apply = PushJoinConditionToInputs});

}  // namespace
}  // namespace nes
