#include "nes-sql/binder/lookup.h"
#include "nes-sql/patterns/automata.h"
#include "nes-sql/patterns/match_builder.h"
#include "nes-sql/signals/ordering.h"
#include "nes-sql/signals/signal_binders.h"
#include "nes-sql/tree/term_parts.h"

namespace nes::sql {
namespace {

absl::Status BindDefinitions(const RecognizeClause& clause, MatchBuilder& builder) {
  std::vector<Term> conditions;
  conditions.reserve(clause.definitions.size());
  for (const auto& [variable, condition] : clause.definitions) conditions.push_back(condition);
  NES_RETURN_IF_ERROR(builder.Prepare(absl::MakeSpan(conditions)));
  std::set<size_t> defined;
  for (size_t index = 0; index < conditions.size(); ++index) {
    const Identifier& name = clause.definitions[index].variable;
    NES_ASSIGN_OR_RETURN(const size_t variable,
                         LookUpEntry(name, builder.match().variables, "variable"));
    if (!defined.insert(variable).second)
      return ErrorAt(name.location, "`%s` is defined twice. Join the conditions with AND.",
                     name.name.spelling);
    for (const Term* part : ConjunctsOf(conditions[index]))
      NES_RETURN_IF_ERROR(builder.Require(variable, *part, "DEFINE"));
  }
  return absl::OkStatus();
}

absl::Status BindSkip(const RecognizeClause& clause, MatchBuilder& builder) {
  using enum RecognizeClause::Skip;
  plan::Match& match = builder.match();
  match.skip =
      clause.skip == kPastLastRow ? plan::Match::Skip::kPastLastRow : plan::Match::Skip::kNone;
  if (clause.skip != kToFirst && clause.skip != kToLast) return absl::OkStatus();
  NES_ASSIGN_OR_RETURN(const size_t variable,
                       LookUpEntry(clause.skip_variable, match.variables, "variable"));
  const auto kind =
      clause.skip == kToFirst ? PatternScope::Kind::kFirst : PatternScope::Kind::kLast;
  NES_ASSIGN_OR_RETURN(const Expression row, builder.scope().Provide(kind, variable, std::nullopt));
  match.skip = plan::Match::Skip::kToRegister;
  match.skip_register = row.column();
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<BoundRelation> BindSignal(const RecognizeClause& clause,
                                         const Relations& relations) {
  MatchBuilder::Parts parts{.core = clause};
  NES_ASSIGN_OR_RETURN(parts.variables, ListVariables(clause.pattern));
  NES_ASSIGN_OR_RETURN(parts.automaton, CompileRowPattern(clause.pattern, parts.variables));
  NES_ASSIGN_OR_RETURN(BoundRelation rows, BindRelation(clause.rows, relations));
  parts.streams.push_back(std::move(rows));
  parts.stream_of.resize(parts.variables.size());
  NES_ASSIGN_OR_RETURN(const std::unique_ptr<MatchBuilder> builder,
                       MatchBuilder::Make(std::move(parts)));

  if (clause.within) {
    // As in Flink, a match must take less than that.
    NES_ASSIGN_OR_RETURN(const Ticks limit,
                         BindLength(*clause.within, builder->match().window, "WITHIN", 1));
    builder->match().longest = limit - 1;
  }
  NES_RETURN_IF_ERROR(BindDefinitions(clause, *builder));
  NES_RETURN_IF_ERROR(BindSkip(clause, *builder));
  NES_RETURN_IF_ERROR(builder->ShowKeys());
  NES_RETURN_IF_ERROR(builder->ShowMeasures({}));
  return builder->Finish();
}

}  // namespace nes::sql
