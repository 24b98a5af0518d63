#include "nes-sql/time/lookback_binder.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"

#include "nes-sql/signals/ordering.h"
#include "nes-sql/time/window_binder.h"
#include "nes-sql/tree/term_parts.h"

namespace nes::sql {
namespace {

constexpr uint64_t kLongestDistance = 1'000'000;
constexpr size_t kMostOrders = 20;

// One call, with its expressions over the input.
struct BoundCall {
  const Term* term;
  Expression time;
  std::vector<Expression> keys;
  Expression value;
  plan::Lookback::Call call;
  std::optional<Expression> fallback;  // Where there is no such row.

  bool SharesOrderWith(const BoundCall& other) const {
    return time == other.time && keys == other.keys;
  }
};

void FindCalls(const Term& term, std::vector<const Term*>& calls) {
  if (term.over != nullptr) return calls.push_back(&term);
  if (IsAggregate(term)) return;
  for (const Term* part : PartsOf(term)) FindCalls(*part, calls);
}

absl::StatusOr<plan::Lookback::Call> ReadCall(const Term& term) {
  const std::string name = term.identifier.name.Folded();
  const size_t count = term.arguments.size();
  plan::Lookback::Call call{.skips_nulls = term.ignores_nulls};
  if ((name == "LAST" || name == "LAST_VALUE") && count == 1) {
    call.counts_own_row = true;
    return call;
  }
  if (name != "LAG" || count < 1 || count > 3) {
    return ErrorAt(
        term.location,
        "OVER goes with LAG(x [, n [, default]]) and LAST(x IGNORE NULLS). For a moving "
        "aggregate use WINDOW SLIDING, and for a ranking ORDER BY ... LIMIT after a window.");
  }
  if (count == 1) return call;
  const Term& distance = term.arguments[1];
  if (!IsInteger(distance.value.type) || distance.value.bits > kLongestDistance) {
    return ErrorAt(distance.location, "LAG goes back a constant number of rows, from 0 to %d.",
                   kLongestDistance);
  }
  call.counts_own_row = distance.value.bits == 0;
  call.distance = std::max<uint64_t>(distance.value.bits, 1);
  return call;
}

absl::StatusOr<BoundCall> BindCall(const Term& term, const Schema& input, Scope& scope) {
  NES_ASSIGN_OR_RETURN(const plan::Lookback::Call call, ReadCall(term));
  NES_ASSIGN_OR_RETURN(const Expression value, BindTerm(term.arguments[0], scope));
  NES_ASSIGN_OR_RETURN(const Expression time, BindTime(term.over->time, scope));
  BoundCall bound{.term = &term, .time = time, .value = value, .call = call};
  bound.call.name = {
      .spelling = absl::StrCat(term.identifier.name.Folded(), "(", value.ToString(input), ")"),
      .quoted = true};
  NES_ASSIGN_OR_RETURN(bound.keys, BindTerms(term.over->keys, scope));
  if (term.arguments.size() == 3) {
    NES_ASSIGN_OR_RETURN(bound.fallback, BindTerm(term.arguments[2], scope));
  }
  return bound;
}

// A NULL may be the earlier row's own value, so a second call in the next column tells whether
// there is such a row.
absl::StatusOr<Expression> WithFallback(const BoundCall& bound, const Schema& output,
                                        size_t column) {
  Expression value = Expression::ColumnOf(output, column);
  if (!bound.fallback) return value;
  NES_ASSIGN_OR_RETURN(const Expression is_missing,
                       Expression::Call("ISNULL", {Expression::ColumnOf(output, column + 1)}));
  return Expression::Call("CASE", {is_missing, *bound.fallback, value});
}

// One operator for calls that share their order.
absl::StatusOr<Plan> PlanCalls(absl::Span<const BoundCall> calls, Plan input, SelectScope& scope) {
  const Expression& time = calls[0].time;
  plan::Lookback lookback{.window = Window::Instants(BoundTypeOf(time.type()))};
  NES_ASSIGN_OR_RETURN(lookback.order, At(calls[0].term->over->time.location,
                                          PutInOrder(input, time, calls[0].keys, lookback.window)));
  plan::Project rows = plan::Project::Keeping(input.schema());
  for (const BoundCall& bound : calls) {
    lookback.calls.emplace_back(bound.call).column = rows.Provide(bound.value, input.schema());
    if (!bound.fallback) continue;
    const Expression witness =
        bound.call.skips_nulls ? bound.value : Expression::Literal(Constant::Boolean(true));
    lookback.calls.emplace_back(bound.call).column = rows.Provide(witness, input.schema());
  }

  size_t column = rows.schema.size();
  Plan result(std::move(lookback), {Plan(std::move(rows), {input})});
  for (const BoundCall& bound : calls) {
    NES_ASSIGN_OR_RETURN(Expression value,
                         At(bound.term->location, WithFallback(bound, result.schema(), column)));
    scope.DefineLookback(*bound.term, std::move(value));
    column += bound.fallback ? 2 : 1;
  }
  return result;
}

}  // namespace

absl::StatusOr<Plan> BindLookbacks(const std::vector<const Term*>& terms, Plan input,
                                   SelectScope& scope) {
  std::vector<const Term*> calls;
  for (const Term* term : terms) FindCalls(*term, calls);
  std::vector<std::vector<BoundCall>> orders;
  for (const Term* call : calls) {
    NES_ASSIGN_OR_RETURN(BoundCall bound, BindCall(*call, input.schema(), scope));
    const auto shared = std::ranges::find_if(
        orders, [&](const auto& order) { return order[0].SharesOrderWith(bound); });
    (shared == orders.end() ? orders.emplace_back() : *shared).push_back(std::move(bound));
    if (orders.size() > kMostOrders) {
      return ErrorAt(call->location, "One SELECT may have %d different OVER clauses.", kMostOrders);
    }
  }
  for (const std::vector<BoundCall>& order : orders) {
    NES_ASSIGN_OR_RETURN(input, PlanCalls(order, input, scope));
  }
  return input;
}

}  // namespace nes::sql
