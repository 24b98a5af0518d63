#include "nes-sql/patterns/match_builder.h"

#include <numeric>

#include "nes-plan/analysis/conjunction.h"
#include "nes-plan/analysis/fold_constants.h"
#include "nes-sql/binder/lookup.h"
#include "nes-sql/patterns/previous_rows.h"
#include "nes-sql/query/block_binder.h"

namespace nes::sql {
namespace {

using Kind = plan::Match::Register::Kind;

plan::Match BeginMatch(MatchBuilder::Parts& parts, const PatternRows& rows) {
  plan::Match match{
      .window = rows.window(), .text = parts.core.text, .automaton = std::move(parts.automaton)};
  match.order.key_columns.resize(parts.core.keys.size());
  std::iota(match.order.key_columns.begin(), match.order.key_columns.end(),
            PatternRows::kFirstKeyColumn);
  for (const Name& name : parts.variables) match.variables.push_back({.name = name});
  return match;
}

absl::StatusOr<Expression> Disjoin(std::vector<Expression> conditions) {
  return conditions.size() == 1 ? conditions[0] : Expression::Call("OR", std::move(conditions));
}

}  // namespace

absl::StatusOr<std::unique_ptr<MatchBuilder>> MatchBuilder::Make(Parts parts) {
  for (size_t variable = 0; variable < parts.variables.size(); ++variable)
    parts.streams[parts.stream_of[variable]].scope.AddQualifier(parts.variables[variable]);
  NES_ASSIGN_OR_RETURN(PatternRows rows,
                       PatternRows::Make(std::exchange(parts.streams, {}), parts.core));
  return std::make_unique<MatchBuilder>(std::move(parts), std::move(rows));
}

MatchBuilder::MatchBuilder(Parts parts, PatternRows rows)
    : core_(parts.core),
      measures_(core_.measures),
      match_(BeginMatch(parts, rows)),
      rows_(std::move(rows)),
      scope_(match_, rows_, std::move(parts.stream_of)),
      conditions_(match_.variables.size()) {}

absl::Status MatchBuilder::Prepare(absl::Span<Term> conditions) {
  std::vector<Term> calls;
  for (Term& condition : conditions) NES_RETURN_IF_ERROR(RewritePrev(core_, condition, calls));
  for (SelectItem& item : measures_) {
    if (item.term) NES_RETURN_IF_ERROR(RewritePrev(core_, *item.term, calls));
  }
  for (size_t stream = 0; stream < rows_.stream_count(); ++stream) {
    std::vector<const Term*> own;
    for (const Term& call : calls) {
      const std::set<size_t> variables = scope_.VariablesOf(call);
      if (variables.empty() || scope_.StreamOf(*variables.begin()) == stream) own.push_back(&call);
    }
    NES_RETURN_IF_ERROR(rows_.LookBack(stream, own));
  }
  return absl::OkStatus();
}

// What depends on the row alone is computed before the operator, for many rows at a time, unless an
// earlier condition may be what keeps it from failing.
absl::Status MatchBuilder::Require(size_t variable, const Term& condition, absl::string_view clause,
                                   const std::set<size_t>& unless_missing) {
  if (scope_.IsAboutOwnRow(condition, variable)) {
    NES_ASSIGN_OR_RETURN(Expression own,
                         BindCondition(condition, rows_.scope(scope_.StreamOf(variable)), clause));
    if (conditions_[variable].empty() || !MayFail(own)) {
      scope_.row_conditions(variable).push_back(std::move(own));
      return absl::OkStatus();
    }
  }
  scope_.Focus(variable);
  NES_ASSIGN_OR_RETURN(Expression holds, BindOverRegisters(condition, clause, unless_missing));
  scope_.Focus(std::nullopt);
  conditions_[variable].push_back(std::move(holds));
  return absl::OkStatus();
}

absl::Status MatchBuilder::RequireOfMatch(const Term& condition,
                                          const std::set<size_t>& unless_missing) {
  NES_ASSIGN_OR_RETURN(Expression holds, BindOverRegisters(condition, "WHERE", unless_missing));
  final_conditions_.push_back(std::move(holds));
  return absl::OkStatus();
}

absl::StatusOr<Expression> MatchBuilder::BindOverRegisters(const Term& condition,
                                                           absl::string_view clause,
                                                           const std::set<size_t>& unless_missing) {
  std::vector<Expression> ways;
  for (const size_t other : unless_missing) {
    NES_ASSIGN_OR_RETURN(const Expression row, scope_.Provide(Kind::kLast, other, std::nullopt));
    NES_ASSIGN_OR_RETURN(Expression is_missing, Expression::Call("ISNULL", {row}));
    ways.push_back(std::move(is_missing));
  }
  NES_ASSIGN_OR_RETURN(Expression holds, BindCondition(condition, scope_, clause));
  ways.push_back(std::move(holds));
  return At(condition.location, Disjoin(std::move(ways)));
}

absl::Status MatchBuilder::ShowKeys() {
  for (const size_t column : match_.order.key_columns) {
    NES_ASSIGN_OR_RETURN(Expression key, scope_.Provide(Kind::kFirst, std::nullopt, column));
    output_.Add(names_.Claim(rows_.schema()[column].name), std::move(key));
  }
  return absl::OkStatus();
}

absl::Status MatchBuilder::ShowColumnsOf(size_t variable) {
  const size_t stream = scope_.StreamOf(variable);
  NES_ASSIGN_OR_RETURN(const plan::Project all, rows_.scope(stream).Star(std::nullopt));
  for (size_t index = 0; index < all.schema.size(); ++index) {
    NES_ASSIGN_OR_RETURN(
        Expression value,
        scope_.Provide(Kind::kLast, variable, rows_.Provide(stream, all.expressions[index])));
    output_.Add(names_.Claim(all.schema[index].name), std::move(value));
  }
  return absl::OkStatus();
}

absl::Status MatchBuilder::Show(const SelectItem& item) {
  NES_ASSIGN_OR_RETURN(Expression value, BindTerm(*item.term, scope_));
  Name wanted{.spelling = item.text, .quoted = true};
  if (item.term->kind == Term::Kind::kName) wanted = item.term->identifier.name;
  const Name name = names_.Claim(item.alias ? item.alias->name : wanted);
  if (item.alias && name != item.alias->name) {
    return ErrorAt(item.location, "There is already a column `%s`. Rename this one with AS.",
                   item.alias->name.spelling);
  }
  output_.Add(name, std::move(value));
  return absl::OkStatus();
}

absl::Status MatchBuilder::ShowMeasures(const std::set<size_t>& starred) {
  for (const SelectItem& item : measures_) {
    if (item.term) {
      NES_RETURN_IF_ERROR(Show(item));
    } else if (item.qualifier) {
      NES_ASSIGN_OR_RETURN(const size_t variable,
                           LookUpEntry(*item.qualifier, match_.variables, "variable"));
      NES_RETURN_IF_ERROR(ShowColumnsOf(variable));
    } else {
      for (const size_t variable : starred) NES_RETURN_IF_ERROR(ShowColumnsOf(variable));
    }
  }
  return absl::OkStatus();
}

// Where rows are passed over, those that fit no variable need not even leave their source.
absl::Status MatchBuilder::SettleVariables() {
  const Expression always = Expression::Literal(Constant::Boolean(true));
  std::vector<std::vector<Expression>> flags(rows_.stream_count());
  for (size_t number = 0; number < match_.variables.size(); ++number) {
    plan::Match::Variable& variable = match_.variables[number];
    const std::vector<Expression>& of_row = scope_.row_conditions(number);
    const std::vector<Expression>& of_match = conditions_[number];
    const size_t stream = scope_.StreamOf(number);
    NES_ASSIGN_OR_RETURN(const Expression flag, of_row.empty() ? always : Conjoin(of_row));
    flags[stream].push_back(flag);
    if (!of_row.empty() || flags.size() > 1) variable.flag_column = rows_.Provide(stream, flag);
    if (of_match.empty()) continue;
    NES_ASSIGN_OR_RETURN(variable.condition, Conjoin(of_match));
  }
  for (size_t stream = 0; stream < flags.size() && match_.automaton.skips_rows; ++stream) {
    if (std::ranges::count(flags[stream], always) > 0) continue;
    NES_ASSIGN_OR_RETURN(const Expression any, Disjoin(flags[stream]));
    rows_.Filter(stream, any);
  }
  return absl::OkStatus();
}

absl::StatusOr<BoundRelation> MatchBuilder::Finish() {
  if (output_.schema.empty())
    return ErrorAt(core_.location,
                   "This gives no column. Add MEASURES, such as FIRST(ts) AS began.");
  // A row has at least one column.
  if (match_.registers.empty())
    NES_RETURN_IF_ERROR(scope_.Provide(Kind::kCount, std::nullopt, std::nullopt).status());
  NES_RETURN_IF_ERROR(At(core_.location, SettleVariables()));
  NES_ASSIGN_OR_RETURN(const Plan rows, rows_.Build(match_.order));
  Plan matches(match_, {rows});
  for (const Expression& condition : final_conditions_)
    matches = Plan(plan::Filter{condition}, {matches});
  const Plan result(output_, {matches});
  NES_RETURN_IF_ERROR(At(core_.location, CheckPlanLimits(result)));
  return BoundRelation{result, RowScope(result.schema(), {})};
}

}  // namespace nes::sql
