#include "nes-plan/analysis/fold_constants.h"

#include <optional>
#include <utility>
#include <vector>

#include "nes-functions/evaluator.h"
#include "nes-plan/emit_call.h"

namespace nes {
namespace {

// Plans travel to every worker, and must stay small.
constexpr size_t kMostTextBytes = size_t{64} << 10;

struct Folded {
  Expression expression;
  bool reads_columns = false;
};

// A column counts as NULL.
Value Emit(Evaluator& evaluator, const Expression& expression) {
  if (expression.kind() == Expression::Kind::kColumn)
    return evaluator.Literal(Constant::Null(expression.type()));
  if (expression.kind() == Expression::Kind::kLiteral) return evaluator.Literal(expression.value());
  return EmitCall(evaluator, expression,
                  [&](const Expression& argument) { return Emit(evaluator, argument); });
}

Expression Evaluate(const Expression& call) {
  Evaluator evaluator(kMostTextBytes);
  std::optional<Constant> value = evaluator.Result(Emit(evaluator, call));
  return value ? Expression::Literal(*std::move(value)) : call;
}

Folded Fold(const Expression& expression) {
  if (expression.kind() != Expression::Kind::kCall) {
    return {expression, expression.kind() == Expression::Kind::kColumn};
  }
  Folded result{expression};
  std::vector<Expression> arguments;
  for (const Expression& argument : expression.arguments()) {
    Folded folded = Fold(argument);
    result.reads_columns = result.reads_columns || folded.reads_columns;
    arguments.push_back(std::move(folded.expression));
  }
  if (arguments != expression.arguments()) {
    // The function may refuse a new literal. Then it will fail for the rows that need it.
    result.expression =
        Expression::Call(expression.function().name, std::move(arguments), expression.type())
            .value_or(expression);
  }
  if (!result.reads_columns) result.expression = Evaluate(result.expression);
  return result;
}

}  // namespace

Expression FoldConstants(const Expression& expression) { return Fold(expression).expression; }

// Functions take the same steps whatever the values, so one trial shows them all.
bool MayFail(const Expression& expression) {
  Evaluator evaluator(kMostTextBytes);
  Emit(evaluator, expression);
  return evaluator.has_taken_risk();
}

}  // namespace nes
