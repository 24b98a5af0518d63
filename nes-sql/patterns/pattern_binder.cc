#include "nes-sql/binder/lookup.h"
#include "nes-sql/patterns/automata.h"
#include "nes-sql/patterns/match_builder.h"
#include "nes-sql/signals/ordering.h"
#include "nes-sql/signals/signal_binders.h"
#include "nes-sql/tree/term_parts.h"

namespace nes::sql {
namespace {

// Where a variable stands among the steps of the outermost SEQ.
struct Standing {
  size_t first_step = SIZE_MAX;
  size_t last_step = 0;
  bool takes_rows = false;     // Somewhere it is not under NOT.
  bool repeats = false;        // It may get several rows.
  std::set<size_t> followers;  // The variables that may get a row after it has.
};

void NoteFollowers(const PatternNode& node, absl::Span<const Name> variables,
                   std::vector<Standing>& standings) {
  for (const PatternNode& part : node.parts) NoteFollowers(part, variables, standings);
  const bool is_sequence = node.kind == PatternNode::Kind::kSequence;
  if (!is_sequence && node.kind != PatternNode::Kind::kAll) return;
  std::set<size_t> earlier;
  for (const PatternNode& part : node.parts) {
    const std::vector<size_t> own = LeavesOf(part, variables);
    for (const size_t variable : earlier)
      standings[variable].followers.insert(own.begin(), own.end());
    for (const size_t variable : is_sequence ? std::vector<size_t>() : own)
      standings[variable].followers.insert(earlier.begin(), earlier.end());
    earlier.insert(own.begin(), own.end());
  }
}

void NoteRepeats(const PatternNode& node, absl::Span<const Name> variables,
                 std::vector<Standing>& standings) {
  for (const PatternNode& part : node.parts) NoteRepeats(part, variables, standings);
  if (node.kind != PatternNode::Kind::kRepetition || node.most == 1U) return;
  for (const size_t variable : LeavesOf(node, variables)) standings[variable].repeats = true;
}

std::vector<Standing> FindStandings(const PatternNode& pattern, absl::Span<const Name> variables) {
  std::vector<Standing> standings(variables.size());
  const std::vector<const PatternNode*> steps = StepsOf(pattern);
  for (size_t step = 0; step < steps.size(); ++step) {
    for (const size_t variable : LeavesOf(*steps[step], variables)) {
      Standing& standing = standings[variable];
      standing.first_step = std::min(standing.first_step, step);
      standing.last_step = step;
      standing.takes_rows = standing.takes_rows || steps[step]->kind != PatternNode::Kind::kAbsence;
    }
  }
  NoteFollowers(pattern, variables, standings);
  NoteRepeats(pattern, variables, standings);
  return standings;
}

absl::Status BindStreams(const PatternClause& clause, const Relations& relations,
                         MatchBuilder::Parts& parts) {
  constexpr size_t kNoStream = SIZE_MAX;
  parts.stream_of.assign(parts.variables.size(), kNoStream);
  std::vector<std::string> texts;
  for (const auto& [name, rows, text] : clause.steps) {
    if (MatchName(name.name, parts.variables).empty()) {
      return ErrorAt(name.location,
                     "The pattern %s has no `%s`. Give the step the same name in both.",
                     clause.text, name.name.spelling);
    }
    NES_ASSIGN_OR_RETURN(const size_t variable, LookUp(name, parts.variables, "variable"));
    if (parts.stream_of[variable] != kNoStream)
      return ErrorAt(name.location, "FROM has `%s` twice. Rename one with AS.", name.name.spelling);
    parts.stream_of[variable] = std::ranges::find(texts, text) - texts.begin();
    if (parts.stream_of[variable] < texts.size()) continue;
    texts.push_back(text);
    NES_ASSIGN_OR_RETURN(BoundRelation stream, BindRelation(rows, relations));
    stream.scope.Rename(parts.variables[variable]);
    parts.streams.push_back(std::move(stream));
  }
  const auto missing = std::ranges::find(parts.stream_of, kNoStream);
  if (missing == parts.stream_of.end()) return absl::OkStatus();
  const std::string& name = parts.variables[missing - parts.stream_of.begin()].spelling;
  return ErrorAt(clause.pattern.location, "`%s` has no rows. Add `source AS %s` to FROM.", name,
                 name);
}

// A condition between steps is tested by whichever of them gets its row last. One that names no
// step is about each.
absl::StatusOr<std::vector<size_t>> FindTesters(const Term& condition,
                                                const std::set<size_t>& named,
                                                const std::vector<Standing>& standings) {
  std::vector<size_t> testers;
  for (size_t variable = 0; variable < standings.size(); ++variable) {
    if (!named.empty() && !named.contains(variable)) continue;
    const auto comes_too_late = [&](size_t other) {
      return other != variable && (!standings[other].takes_rows ||
                                   standings[other].first_step > standings[variable].last_step);
    };
    if (std::ranges::none_of(named, comes_too_late)) {
      testers.push_back(variable);
    } else if (!standings[variable].takes_rows) {
      return ErrorAt(condition.location,
                     "A step under NOT can be compared only with earlier steps that have a row. "
                     "Use one of those, or PARTITION BY.");
    }
  }
  return testers;
}

absl::Status Distribute(const Term& condition, const std::vector<Standing>& standings,
                        MatchBuilder& builder) {
  const PatternScope& scope = builder.scope();
  const std::set<size_t> named = scope.VariablesOf(condition);
  NES_ASSIGN_OR_RETURN(const std::vector<size_t> testers, FindTesters(condition, named, standings));
  // Totals such as SUM(A.x) > 100 would turn away the very rows that add up to them.
  for (const size_t variable : testers) {
    if (!standings[variable].repeats || !scope.OnlySummarizes(condition, variable)) continue;
    return builder.RequireOfMatch(condition, named.empty() ? named : std::set{variable});
  }
  for (const size_t variable : testers) {
    std::set<size_t> followers = named;
    std::erase_if(followers, [&](size_t other) {
      return other == variable || !standings[variable].followers.contains(other);
    });
    NES_RETURN_IF_ERROR(builder.Require(variable, condition, "WHERE", followers));
  }
  return absl::OkStatus();
}

absl::Status BindWhere(const PatternClause& clause, const std::vector<Standing>& standings,
                       MatchBuilder& builder) {
  std::vector<Term> conditions;
  if (clause.where) {
    for (const Term* part : ConjunctsOf(*clause.where)) conditions.push_back(*part);
  }
  NES_RETURN_IF_ERROR(builder.Prepare(absl::MakeSpan(conditions)));
  for (const Term& condition : conditions)
    NES_RETURN_IF_ERROR(Distribute(condition, standings, builder));
  return absl::OkStatus();
}

absl::Status BindSelectList(const PatternClause& clause, const std::vector<Standing>& standings,
                            MatchBuilder& builder) {
  std::set<size_t> filled;
  for (size_t variable = 0; variable < standings.size(); ++variable) {
    if (standings[variable].takes_rows) filled.insert(variable);
  }
  for (const SelectItem& item : clause.measures) {
    const Term term = item.term.value_or(Term{.qualifier = item.qualifier});
    if (!std::ranges::includes(filled, builder.scope().VariablesOf(term)))
      return ErrorAt(item.location,
                     "A step under NOT has no row in a match. Select from the others.");
  }
  return builder.ShowMeasures(filled);
}

}  // namespace

absl::StatusOr<BoundRelation> BindSignal(const PatternClause& clause, const Relations& relations) {
  MatchBuilder::Parts parts{.core = clause};
  NES_ASSIGN_OR_RETURN(parts.variables, ListVariables(clause.pattern));
  NES_ASSIGN_OR_RETURN(parts.automaton, CompileStepPattern(clause.pattern, parts.variables));
  if (parts.automaton.HasAbsence() && !clause.within) {
    return ErrorAt(StepsOf(clause.pattern).back()->location,
                   "An absence at the end needs a limit. Add one, such as WITHIN 2 MIN.");
  }
  const std::vector<Standing> standings = FindStandings(clause.pattern, parts.variables);
  NES_RETURN_IF_ERROR(BindStreams(clause, relations, parts));
  NES_ASSIGN_OR_RETURN(const std::unique_ptr<MatchBuilder> builder,
                       MatchBuilder::Make(std::move(parts)));

  if (clause.within) {
    NES_ASSIGN_OR_RETURN(builder->match().longest,
                         BindLength(*clause.within, builder->match().window, "WITHIN", 0));
  }
  NES_RETURN_IF_ERROR(BindWhere(clause, standings, *builder));
  NES_RETURN_IF_ERROR(BindSelectList(clause, standings, *builder));
  return builder->Finish();
}

}  // namespace nes::sql
