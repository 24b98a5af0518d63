#include "nes-sql/binder/term_binder.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/match.h"

#include "nes-functions/aggregate_function.h"
#include "nes-functions/type_rules.h"
#include "nes-sql/syntax/terms/literal_parser.h"

namespace nes::sql {
namespace {

bool IsLiteral(const Term& term) {
  return term.kind == Term::Kind::kBareLiteral || term.kind == Term::Kind::kTypedLiteral;
}

absl::Status CheckIsCallable(const Identifier& function) {
  const std::string& name = function.name.spelling;
  const ScalarFunction* found = Registry<ScalarFunction>::Find(name);
  if (found != nullptr) {
    const bool is_alias = !absl::EqualsIgnoreCase(name, found->name);
    if (found->notation == Notation::kFunction || is_alias) return absl::OkStatus();
  }
  if (const std::string folded = function.name.Folded(); folded == "NOW" || folded == "RANDOM") {
    return ErrorAt(function.location,
                   "There is no %s(), so that a query always gives the same rows for the same "
                   "input. Take the value from a column, such as the row's own time.",
                   folded);
  }
  std::vector<std::string> names = Registry<AggregateFunction>::Names();
  for (const ScalarFunction* candidate : Registry<ScalarFunction>::All()) {
    if (candidate->notation == Notation::kFunction) names.push_back(candidate->name);
    names.insert(names.end(), candidate->aliases.begin(), candidate->aliases.end());
  }
  return ErrorAt(function.location, "Unknown function `%s`.%s", name,
                 ClosestMatch(name, names) ? Suggest(name, names) : " SHOW FUNCTIONS lists them.");
}

// Lets `ts > '2026-03-01'` compare timestamps, and `reading = 0.1` hold for a FLOAT32.
absl::StatusOr<Expression> Adapt(const Expression& literal, Type partner) {
  const Constant& value = literal.value();
  if (value.type == Type::kText &&
      (IsTemporal(partner) || IsNested(partner) || partner == Type::kChar)) {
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

// UINT64 and INT64 have no common type, yet COALESCE(count, 0) should work, and so should
// GREATEST(ts, '2026-03-01'). So a call that fails gets a second try, with its bare literals
// adapted to an argument of such a type.
absl::StatusOr<Expression> CallOrAdapt(const Term& call, std::vector<Expression> arguments) {
  const std::string& name = call.identifier.name.spelling;
  absl::StatusOr<Expression> as_written = Expression::Call(name, arguments, call.target);
  const auto partner = std::ranges::find_if(arguments, [](const Expression& argument) {
    return argument.type() == Type::kUInt64 || argument.type() == Type::kTimestamp;
  });
  if (as_written.ok() || partner == arguments.end()) return as_written;
  const Type type = partner->type();
  for (size_t index = 0; index < arguments.size(); ++index) {
    if (call.arguments[index].kind != Term::Kind::kBareLiteral) continue;
    arguments[index] = Adapt(arguments[index], type).value_or(arguments[index]);
  }
  absl::StatusOr<Expression> adapted = Expression::Call(name, std::move(arguments), call.target);
  return adapted.ok() ? adapted : as_written;
}

// The scope has declined the call, and this means nothing to a scalar function.
absl::Status RefuseIgnoreNulls(const Term& call) {
  if (!call.ignores_nulls) return absl::OkStatus();
  return ErrorAt(call.location,
                 "IGNORE NULLS has no meaning here. Leave it out, or write "
                 "LAST(x IGNORE NULLS) OVER (ORDER BY ts).");
}

// An aggregate's arguments reach it as columns, so its literals can be seen only here.
absl::Status CheckAggregateLiterals(const Term& call) {
  const auto* function = Registry<AggregateFunction>::Find(call.identifier.name.spelling);
  if (function->check == nullptr) return absl::OkStatus();
  std::vector<const Constant*> literals;
  literals.reserve(call.arguments.size());
  for (const Term& argument : call.arguments) {
    literals.push_back(IsLiteral(argument) && !argument.value.is_null ? &argument.value : nullptr);
  }
  return At(call.location, function->check(literals));
}

absl::StatusOr<Expression> BindCall(const Term& call, Scope& scope) {
  NES_RETURN_IF_ERROR(RefuseIgnoreNulls(call));
  if (call.kind == Term::Kind::kFunction) NES_RETURN_IF_ERROR(CheckIsCallable(call.identifier));
  const std::string& name = call.identifier.name.spelling;
  std::vector<Expression> arguments;
  for (const Term& term : call.arguments) {
    NES_ASSIGN_OR_RETURN(Expression argument, BindTerm(term, scope));
    if (call.target != Type::kNull) {
      NES_ASSIGN_OR_RETURN(argument,
                           At(call.location, PrepareForConversion(argument, call.target)));
    }
    arguments.push_back(std::move(argument));
  }
  if (Registry<ScalarFunction>::Find(name)->compares) {
    NES_RETURN_IF_ERROR(AdaptBareLiterals(call, arguments));
  }
  return At(call.location, CallOrAdapt(call, std::move(arguments)));
}

}  // namespace

absl::StatusOr<Expression> BindTerm(const Term& term, Scope& scope) {
  if (IsLiteral(term)) return Expression::Literal(term.value);
  if (IsAggregate(term)) NES_RETURN_IF_ERROR(CheckAggregateLiterals(term));
  NES_ASSIGN_OR_RETURN(std::optional<Expression> resolved, scope.Resolve(term));
  if (resolved) return *std::move(resolved);
  return BindCall(term, scope);
}

absl::StatusOr<std::vector<Expression>> BindTerms(absl::Span<const Term> terms, Scope& scope) {
  std::vector<Expression> expressions;
  for (const Term& term : terms) {
    NES_ASSIGN_OR_RETURN(Expression expression, BindTerm(term, scope));
    expressions.push_back(std::move(expression));
  }
  return expressions;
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

absl::StatusOr<Expression> PrepareForConversion(Expression value, Type target) {
  if (value.type() != Type::kJson || target == Type::kJson || target == Type::kText) return value;
  const Expression json_null = Expression::Literal({.type = Type::kJson, .text = "null"});
  return Expression::Call("NULLIF", {std::move(value), json_null});
}

bool IsAggregate(const Term& term) {
  return term.kind == Term::Kind::kFunction && term.over == nullptr &&
         Registry<AggregateFunction>::Find(term.identifier.name.spelling) != nullptr;
}

}  // namespace nes::sql
