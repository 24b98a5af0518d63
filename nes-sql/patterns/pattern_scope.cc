#include "nes-sql/patterns/pattern_scope.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "nes-functions/aggregate_function.h"
#include "nes-functions/type_rules.h"
#include "nes-plan/analysis/conjunction.h"
#include "nes-plan/analysis/fold_constants.h"
#include "nes-sql/binder/lookup.h"
#include "nes-sql/tree/term_parts.h"

namespace nes::sql {
namespace {

constexpr size_t kMostRegisters = 1000;
constexpr size_t kLongestOffset = 100;

bool IsAboutMatch(const Term& term) { return IsAggregate(term) || Calls(term, "MATCH_ROWTIME"); }

bool HasPartAboutMatch(const Term& term) {
  return IsAboutMatch(term) || std::ranges::any_of(term.arguments, HasPartAboutMatch);
}

absl::Status AskForStep(const Term& term, const Name& example) {
  return ErrorAt(term.location, "Say which step this is of, as in `%s.%s`.", example.spelling,
                 term.kind == Term::Kind::kName ? term.identifier.name.spelling : "x");
}

}  // namespace

PatternScope::PatternScope(plan::Match& match, PatternRows& rows, std::vector<size_t> streams)
    : match_(match), rows_(rows), streams_(std::move(streams)), row_conditions_(streams_.size()) {
  for (const plan::Match::Variable& variable : match.variables) variables_.push_back(variable.name);
}

std::set<size_t> PatternScope::VariablesOf(const Term& term) const {
  std::set<size_t> variables;
  if (term.qualifier) {
    const std::vector<size_t> matches = MatchName(term.qualifier->name, variables_);
    if (!matches.empty()) variables.insert(matches[0]);
  }
  for (const Term& argument : term.arguments) variables.merge(VariablesOf(argument));
  return variables;
}

bool PatternScope::IsAboutOwnRow(const Term& term, size_t variable) const {
  std::set<size_t> others = VariablesOf(term);
  others.erase(variable);
  return others.empty() && !HasPartAboutMatch(term);
}

bool PatternScope::OnlySummarizes(const Term& term, size_t variable) const {
  return HasPartAboutMatch(term) && !ReadsRowOf(term, variable);
}

bool PatternScope::ReadsRowOf(const Term& term, size_t variable) const {
  if (IsAboutMatch(term)) return false;
  if (term.kind == Term::Kind::kName)
    return !term.qualifier || VariablesOf(term).contains(variable);
  return std::ranges::any_of(term.arguments,
                             [&](const Term& part) { return ReadsRowOf(part, variable); });
}

absl::StatusOr<std::optional<Expression>> PatternScope::Resolve(const Term& term) {
  if (IsAboutMatch(term)) return At(term.location, ResolveCall(term));
  if (term.kind != Term::Kind::kName && term.over == nullptr) return std::nullopt;
  NES_ASSIGN_OR_RETURN(const Reading reading, Read(term));
  return At(term.location, Provide(Kind::kLast, reading));
}

// Without a variable, it is about all rows of the match. Between steps that may be of different
// streams, that makes sense only for the time and the keys.
absl::StatusOr<PatternScope::Reading> PatternScope::Read(const Term& term) {
  const std::set<size_t> variables = VariablesOf(term);
  if (variables.size() > 1)
    return ErrorAt(
        term.location,
        "This reads the rows of one variable. Give each its own FIRST, LAST or aggregate.");
  const bool skips_rows = match_.automaton.skips_rows;
  std::optional<size_t> variable = skips_rows ? focus_ : std::nullopt;
  if (!variables.empty()) variable = *variables.begin();
  const size_t stream = variable ? streams_[*variable] : 0;
  if (skips_rows && variables.empty() && term.qualifier && streams_.size() > 1)
    NES_RETURN_IF_ERROR(LookUp(*term.qualifier, variables_, "variable").status());
  if (!variable && term.kind == Term::Kind::kName && !rows_.scope(stream).Knows(term)) {
    for (size_t other = 0; other < streams_.size(); ++other) {
      if (rows_.scope(streams_[other]).Knows(term)) return AskForStep(term, variables_[other]);
    }
  }
  NES_ASSIGN_OR_RETURN(Expression value, BindTerm(term, rows_.scope(stream)));
  if (skips_rows && !variable && !rows_.FindCommon(stream, value))
    return AskForStep(term, variables_[0]);
  return Reading{variable, stream, std::move(value)};
}

absl::StatusOr<Expression> PatternScope::ResolveCall(const Term& call) {
  if (call.ignores_nulls) return InvalidInput("A pattern has no IGNORE NULLS. Leave it out.");
  if (Calls(call, "FIRST")) return Navigate(Kind::kFirst, call);
  if (Calls(call, "LAST")) return Navigate(Kind::kLast, call);
  if (Calls(call, "COUNT") && call.arguments.size() <= 1) return Count(call);
  if (Calls(call, "MATCH_ROWTIME"))
    return Provide(Kind::kLast, std::nullopt, PatternRows::kTimeColumn);
  if (Calls(call, "SUM") || Calls(call, "AVG") || Calls(call, "MIN") || Calls(call, "MAX"))
    return Aggregate(call);
  return InvalidInput(
      "A pattern's aggregates are COUNT, SUM, AVG, MIN, MAX, FIRST and LAST, of one value each. "
      "Compute others in a window before it.");
}

absl::StatusOr<Expression> PatternScope::Navigate(Kind kind, const Term& call) {
  const std::vector<Term>& arguments = call.arguments;
  const Constant offset =
      arguments.size() == 2 ? arguments[1].value : Constant::Integer(Type::kInt64, 0);
  if (arguments.empty() || arguments.size() > 2 || !IsInteger(offset.type) ||
      offset.bits > kLongestOffset) {
    return InvalidInput("%s takes a value, and perhaps how many rows to pass over, from 0 to %d.",
                        call.identifier.name.Folded(), kLongestOffset);
  }
  NES_ASSIGN_OR_RETURN(const Reading reading, Read(arguments[0]));
  return Provide(kind, reading, offset.bits);
}

absl::StatusOr<Expression> PatternScope::Count(const Term& call) {
  if (call.arguments.empty()) return Provide(Kind::kCount, std::nullopt, std::nullopt);
  const Term& argument = call.arguments[0];
  if (argument.qualifier && argument.identifier.name == Name{"*"}) {
    NES_ASSIGN_OR_RETURN(const size_t variable,
                         LookUp(*argument.qualifier, variables_, "variable"));
    return Provide(Kind::kCount, variable, std::nullopt);
  }
  NES_ASSIGN_OR_RETURN(const Reading reading, Read(argument));
  return Provide(Kind::kCount, reading);
}

absl::StatusOr<Expression> PatternScope::Aggregate(const Term& call) {
  if (call.arguments.size() != 1)
    return InvalidInput("%s takes one value.", call.identifier.name.Folded());
  NES_ASSIGN_OR_RETURN(Reading reading, Read(call.arguments[0]));
  const Type type = reading.value.type();
  const AggregateFunction& function =
      *Registry<AggregateFunction>::Find(call.identifier.name.spelling);
  NES_RETURN_IF_ERROR(nes::Resolve(function, {type}).status());
  if (Calls(call, "MIN")) return Provide(Kind::kLeast, reading);
  if (Calls(call, "MAX")) return Provide(Kind::kGreatest, reading);
  if (!IsNumber(type)) return WrongArguments(function.name, "one number in a pattern", {type});

  const bool is_mean = Calls(call, "AVG");
  NES_ASSIGN_OR_RETURN(
      reading.value,
      Expression::Cast(reading.value, is_mean ? Type::kFloat64 : WidestOfKind(type)));
  NES_ASSIGN_OR_RETURN(Expression sum, Provide(Kind::kSum, reading));
  if (!is_mean) return sum;
  NES_ASSIGN_OR_RETURN(const Expression count, Provide(Kind::kCount, reading));
  return Expression::Call("/", {sum, count});
}

absl::StatusOr<Expression> PatternScope::Provide(Kind kind, const Reading& reading, size_t offset) {
  auto [variable, stream, value] = reading;
  if (variable && !row_conditions_[*variable].empty() && MayFail(value) &&
      !rows_.FindCommon(stream, value)) {
    NES_ASSIGN_OR_RETURN(const Expression fits, Conjoin(row_conditions_[*variable]));
    const Expression nothing = Expression::Literal(Constant::Null(value.type()));
    NES_ASSIGN_OR_RETURN(value, Expression::Call("CASE", {fits, value, nothing}));
  }
  return Provide(kind, variable, rows_.Provide(stream, value), offset);
}

absl::StatusOr<Expression> PatternScope::Provide(Kind kind, std::optional<size_t> variable,
                                                 std::optional<size_t> column, size_t offset) {
  plan::Match::Register wanted{.kind = kind, .variable = variable, .column = column};
  if (offset > 0) {
    NES_ASSIGN_OR_RETURN(const Expression nearer, Provide(kind, variable, column, offset - 1));
    wanted.nearer = nearer.column();
  }
  const auto is_wanted = [&](const plan::Match::Register& one) {
    return one.kind == kind && one.variable == variable && one.column == column &&
           one.nearer == wanted.nearer;
  };
  const size_t index = std::ranges::find_if(match_.registers, is_wanted) - match_.registers.begin();
  if (index == kMostRegisters)
    return InvalidInput("A pattern may keep %d values of its rows. Ask for fewer.", kMostRegisters);
  if (index == registers_.size()) {
    wanted.name = NameRegister(wanted, offset);
    registers_.push_back(wanted.ToColumn(rows_.schema()));
    match_.registers.push_back(std::move(wanted));
  }
  return Expression::ColumnOf(registers_, index);
}

Name PatternScope::NameRegister(const plan::Match::Register& one, size_t offset) const {
  constexpr std::array kFunctions = {"FIRST", "LAST", "COUNT", "SUM", "MIN", "MAX"};
  std::vector<std::string> parts;
  if (one.variable) parts.push_back(variables_[*one.variable].spelling);
  if (one.column || !one.variable)
    parts.push_back(one.column ? rows_.schema()[*one.column].name.spelling : "*");
  return {absl::StrCat(kFunctions[static_cast<size_t>(one.kind)], "(", absl::StrJoin(parts, "."),
                       offset > 0 ? absl::StrCat(", ", offset) : "", ")"),
          /*quoted=*/true};
}

}  // namespace nes::sql
