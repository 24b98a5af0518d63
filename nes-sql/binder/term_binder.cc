#include "nes-sql/binder/term_binder.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "nes-functions/aggregate_function.h"
#include "nes-sql/syntax/literal_parser.h"

namespace nes::sql {
namespace {

absl::Status CheckIsCallable(const Identifier& function) {
  const std::string& name = function.name.spelling;
  const ScalarFunction* found = Registry<ScalarFunction>::Find(name);
  if (found != nullptr && found->notation == Notation::kFunction) return absl::OkStatus();
  std::vector<std::string> names = Registry<AggregateFunction>::Names();
  for (const ScalarFunction* candidate : Registry<ScalarFunction>::All()) {
    if (candidate->notation == Notation::kFunction) names.push_back(candidate->name);
  }
  return ErrorAt(function.location, "Unknown function `%s`.%s", name, Suggest(name, names));
}

// Lets `ts > '2026-03-01'` compare timestamps, and `reading = 0.1` hold for a FLOAT32.
absl::StatusOr<Expression> Adapt(const Expression& literal, Type partner) {
  const Constant& value = literal.value();
  if (value.type == Type::kText && (partner == Type::kTimestamp || partner == Type::kChar)) {
    NES_ASSIGN_OR_RETURN(Constant read, ReadConstant(partner, value.text));
    return Expression::Literal(std::move(read));
  }
  if (value.type == Type::kFloat64 && partner == Type::kFloat32) {
    if (auto narrow = Constant::Parse(partner, value.ToString())) {
      return Expression::Literal(*std::move(narrow));
    }
  }
  // An integer that fits takes its partner's type, which spares each row a conversion.
  if (value.type == Type::kInt64 && IsInteger(partner)) {
    if (auto fitted = Constant::Parse(partner, value.ToString())) {
      return Expression::Literal(*std::move(fitted));
    }
  }
  return literal;
}

absl::Status AdaptBareLiterals(const Term& call, std::vector<Expression>& arguments) {
  const auto is_bare = [](const Term& term) {
    return term.kind == Term::Kind::kBareLiteral;
  };
  const auto partner = std::ranges::find_if_not(call.arguments, is_bare);
  if (partner == call.arguments.end()) return absl::OkStatus();
  const Type type = arguments[partner - call.arguments.begin()].type();
  for (size_t index = 0; index < arguments.size(); ++index) {
    const Term& term = call.arguments[index];
    if (!is_bare(term)) continue;
    NES_ASSIGN_OR_RETURN(arguments[index], At(term.location, Adapt(arguments[index], type)));
  }
  return absl::OkStatus();
}

absl::StatusOr<Expression> BindCall(const Term& call, Scope& scope) {
  if (call.kind == Term::Kind::kFunction) NES_RETURN_IF_ERROR(CheckIsCallable(call.identifier));
  const std::string& name = call.identifier.name.spelling;
  std::vector<Expression> arguments;
  for (const Term& term : call.arguments) {
    NES_ASSIGN_OR_RETURN(Expression argument, BindTerm(term, scope));
    arguments.push_back(std::move(argument));
  }
  if (Registry<ScalarFunction>::Find(name)->compares) {
    NES_RETURN_IF_ERROR(AdaptBareLiterals(call, arguments));
  }
  return At(call.location, Expression::Call(name, std::move(arguments), call.target));
}

}  // namespace

absl::StatusOr<Expression> BindTerm(const Term& term, Scope& scope) {
  if (term.kind == Term::Kind::kBareLiteral || term.kind == Term::Kind::kTypedLiteral) {
    return Expression::Literal(term.value);
  }
  NES_ASSIGN_OR_RETURN(std::optional<Expression> resolved, scope.Resolve(term));
  if (resolved) return *std::move(resolved);
  return BindCall(term, scope);
}

absl::StatusOr<Expression> BindCondition(const Term& term, Scope& scope, absl::string_view clause) {
  NES_ASSIGN_OR_RETURN(Expression condition, BindTerm(term, scope));
  if (condition.type() != Type::kBoolean && condition.type() != Type::kNull) {
    return ErrorAt(term.location,
                   "%s takes a condition, but this is %s. Compare it, as in `x > 0`.", clause,
                   NameOf(condition.type()));
  }
  return At(term.location, Expression::Cast(std::move(condition), Type::kBoolean));
}

bool IsAggregate(const Term& term) {
  return term.kind == Term::Kind::kFunction &&
         Registry<AggregateFunction>::Find(term.identifier.name.spelling) != nullptr;
}

}  // namespace nes::sql
