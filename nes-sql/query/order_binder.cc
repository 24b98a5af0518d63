#include "nes-sql/query/order_binder.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "nes-functions/type_rules.h"
#include "nes-plan/analysis/expansion.h"
#include "nes-sql/time/event_time.h"
#include "nes-sql/time/window_binder.h"

namespace nes::sql {
namespace {

plan::Limit LimitOf(const Ordering& ordering) {
  return {.first = ordering.offset,
          .end = ordering.limit ? ordering.offset + *ordering.limit : UINT64_MAX};
}

// The window of the rows, if it gives them in no fixed order. Filters do not matter.
const Window* UnorderedWindow(const Plan& plan) {
  if (plan.As<plan::Filter>() != nullptr) return UnorderedWindow(plan.input());
  const auto* aggregate = plan.As<Aggregate>();
  const bool has_groups = aggregate != nullptr && !aggregate->runs && !aggregate->keys.empty();
  return has_groups || plan.As<plan::Join>() != nullptr ? plan.window() : nullptr;
}

// Which rows a LIMIT keeps must not vary from run to run. It takes at most `count` of a window.
Plan InFixedOrder(const Plan& plan, uint64_t count) {
  if (const Window* window = UnorderedWindow(plan)) {
    return {plan::Sort{.window = window->is_whole() ? *window : Window::Instants(window->time_type),
                       .limit = {.end = count}},
            {plan}};
  }
  if (plan.window() != nullptr || plan.As<plan::Limit>() != nullptr) return plan;
  if (plan.As<plan::Filter>() != nullptr || IsExpansion(plan)) count = UINT64_MAX;
  std::vector<Plan> inputs = plan.inputs();
  for (Plan& input : inputs) input = InFixedOrder(input, count);
  return plan.WithInputs(std::move(inputs));
}

// As in other SQL, a key may be a select item's number.
absl::StatusOr<Expression> BindKey(const Term& term, const plan::Project& output, Scope& scope) {
  if (term.kind != Term::Kind::kBareLiteral) return BindTerm(term, scope);
  if (term.value.type == Type::kInt64 && term.value.bits - 1 < output.expressions.size()) {
    return output.expressions[term.value.bits - 1];
  }
  return ErrorAt(term.location, "ORDER BY takes columns, or the numbers of select items.");
}

bool IsBound(const Expression& key) {
  return key.kind() == Expression::Kind::kColumn && key.column() < 2;
}

// Whether sorting each window by itself does what the keys ask for. Windows come in time order
// anyway.
bool SortsWithinWindows(const Ordering& ordering, const std::vector<Expression>& keys,
                        SelectList::Windows windows) {
  using enum SelectList::Windows;
  if (windows == kNone || windows == kPerKey) return false;
  if (keys.empty()) return true;
  if (LimitOf(ordering) != plan::Limit())
    return windows == kOfManyRows && !std::ranges::all_of(keys, IsBound);
  if (IsBound(keys[0])) return !ordering.keys[0].descends;
  return windows == kOfManyRows && std::ranges::none_of(keys, IsBound);
}

// The window within which rows are compared.
absl::StatusOr<BoundWindow> ChooseSpan(const Ordering& ordering,
                                       const std::vector<Expression>& keys,
                                       const SelectList& list) {
  const Location location = list.distinct.value_or(ordering.location);
  BoundWindow span = BoundWindow::Whole(list.input, location);
  if (SortsWithinWindows(ordering, keys, list.windows)) {
    span.time = Expression::ColumnOf(list.input.schema(), 0);
    span.window = Window::Instants(span.time.type());
  } else if (list.windows != SelectList::Windows::kNone &&
             (list.distinct || LimitOf(ordering) != plan::Limit())) {
    return ErrorAt(
        location,
        "After a window, DISTINCT and ORDER BY ... LIMIT compare the rows within each window, "
        "but this compares windows with each other. Write SELECT * FROM (this query) and put it "
        "there, after WINDOW TUMBLING(end, ...) if the input is live.");
  }
  const absl::StatusOr<Plan> timed = AssignEventTime(span.input, span.time, span.window);
  if (!timed.ok() && span.window.is_whole() && list.windows != SelectList::Windows::kNone) {
    return ErrorAt(location,
                   "This sorts the windows themselves, and a live source has no last one. They "
                   "come out in time order without it.");
  }
  NES_ASSIGN_OR_RETURN(span.input, At(location, timed));
  return span;
}

// The operators for rows that hold the window's start, the output, and any further keys.
absl::StatusOr<Plan> Arrange(const Ordering& ordering, const std::vector<Expression>& keys,
                             const SelectList& list) {
  NES_ASSIGN_OR_RETURN(const BoundWindow span, ChooseSpan(ordering, keys, list));
  // DISTINCT puts the window's end after its start.
  const size_t shift = list.distinct ? 1 : 0;
  plan::Project rows = list.output;
  plan::Sort sort{.window = span.window, .limit = LimitOf(ordering)};
  for (size_t index = 0; index < keys.size(); ++index) {
    const OrderKey& key = ordering.keys[index];
    const size_t column = rows.Provide(keys[index], list.input.schema());
    if (list.distinct && column >= list.output.schema.size()) {
      return ErrorAt(key.term.location, "With DISTINCT, ORDER BY takes only what is selected.");
    }
    sort.keys.push_back({1 + shift + column, key.descends, key.has_nulls_first});
  }
  rows.schema.insert(rows.schema.begin(), {.name = {"#start"}, .type = span.time.type()});
  rows.expressions.insert(rows.expressions.begin(), span.time);

  Plan plan(std::move(rows), {span.input});
  if (list.distinct)
    plan = Plan(Aggregate{.window = span.window, .keys = list.output.schema}, {plan});
  if (!sort.keys.empty()) plan = Plan(std::move(sort), {plan});
  plan::Project output{.schema = list.output.schema};
  for (size_t index = 0; index < output.schema.size(); ++index) {
    output.expressions.push_back(Expression::ColumnOf(plan.schema(), 1 + shift + index));
  }
  return Plan(std::move(output), {plan});
}

}  // namespace

absl::StatusOr<Plan> BindOrdering(const Ordering& ordering, const SelectList& list, Scope& scope) {
  std::vector<Expression> keys;
  for (const OrderKey& key : ordering.keys) {
    NES_ASSIGN_OR_RETURN(Expression value, BindKey(key.term, list.output, scope));
    if (IsNested(value.type())) {
      return ErrorAt(key.term.location,
                     "Values of %s have no order. Sort by a part, such as a[1] or j ->> 'key'.",
                     NameOf(value.type()));
    }
    keys.push_back(std::move(value));
  }
  Plan plan(list.output, {list.input});
  if (list.distinct || !keys.empty()) {
    NES_ASSIGN_OR_RETURN(plan, Arrange(ordering, keys, list));
  }
  if (!ordering.keys.empty() || LimitOf(ordering) == plan::Limit()) return plan;
  return Plan(LimitOf(ordering), {InFixedOrder(plan, LimitOf(ordering).end)});
}

}  // namespace nes::sql
