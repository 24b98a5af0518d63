// Each state is what is left of the pattern after the rows so far.
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "nes-sql/patterns/automata.h"

namespace nes::sql {
namespace {

using Kind = PatternNode::Kind;
using Variables = std::vector<size_t>;

constexpr size_t kMostBytesOfKeys = size_t{4} << 20;

// What is left of a pattern. A sequence without parts is done.
struct Rest {
  Kind kind = Kind::kSequence;
  size_t variable = 0;
  std::vector<Rest> parts;
  uint64_t least = 0;
  std::optional<uint64_t> most;
  std::vector<Variables> own;  // For each alternative, the variables to forget if it loses.

  bool is_done() const { return kind != Kind::kVariable && parts.empty(); }

  // Whether it needs no further row.
  bool MayEnd() const {
    if (kind == Kind::kVariable || kind == Kind::kEither) return false;
    if (kind == Kind::kRepetition) return least == 0;
    return kind == Kind::kAbsence || std::ranges::all_of(parts, &Rest::MayEnd);
  }

  void AppendKey(std::string& key) const {
    absl::StrAppend(&key, static_cast<int>(kind), ":", variable, ":", least, ":", most.value_or(0),
                    "(");
    for (const Rest& part : parts) part.AppendKey(key);
    // Alternatives with the same left to do may differ in what they have taken.
    for (const Variables& taken : own) absl::StrAppend(&key, absl::StrJoin(taken, ","), ";");
    key += ')';
  }
};

// A way to take a row.
struct Move {
  size_t variable = 0;
  Rest rest;
  Variables forgets;
};

using Moves = std::vector<Move>;

Moves MovesOf(const Rest& rest, bool is_first_row);

// Of several for one variable, only the first can ever be taken.
void Offer(Move move, Moves& moves) {
  if (std::ranges::count(moves, move.variable, &Move::variable) == 0)
    moves.push_back(std::move(move));
}

Rest Then(Rest first, absl::Span<const Rest> others) {
  Rest sequence;
  if (!first.is_done()) sequence.parts.push_back(std::move(first));
  sequence.parts.insert(sequence.parts.end(), others.begin(), others.end());
  const bool is_single = sequence.parts.size() == 1 && sequence.parts[0].kind != Kind::kAbsence;
  return is_single ? std::move(sequence.parts[0]) : std::move(sequence);
}

// How many of a sequence's first parts the next row may be about.
size_t CountOpenParts(const Rest& sequence) {
  const size_t needed =
      std::ranges::find_if_not(sequence.parts, &Rest::MayEnd) - sequence.parts.begin();
  return std::min(needed + 1, sequence.parts.size());
}

// Each step takes the earliest row that it can, so a later one goes before a further repetition.
Moves MovesOfSequence(const Rest& sequence, bool is_first_row) {
  Moves moves;
  for (size_t index = CountOpenParts(sequence); index-- > 0;) {
    for (Move& move : MovesOf(sequence.parts[index], is_first_row)) {
      move.rest = Then(std::move(move.rest), absl::MakeSpan(sequence.parts).subspan(index + 1));
      Offer(std::move(move), moves);
    }
  }
  return moves;
}

Moves MovesOfRepetition(const Rest& repetition, bool is_first_row) {
  std::vector<Rest> further;
  if (repetition.most != 1U) {
    Rest& fewer = further.emplace_back(repetition);
    if (fewer.least > 0) --fewer.least;
    if (fewer.most) --*fewer.most;
  }
  Moves moves = MovesOf(repetition.parts[0], is_first_row);
  for (Move& move : moves) move.rest = Then(std::move(move.rest), further);
  return moves;
}

// Parts that still need a row go before those that could take another.
Moves MovesOfAll(const Rest& all, bool is_first_row) {
  Moves moves;
  for (const bool may_end : {false, true}) {
    for (size_t index = 0; index < all.parts.size(); ++index) {
      if (all.parts[index].MayEnd() != may_end) continue;
      for (Move& move : MovesOf(all.parts[index], is_first_row)) {
        Rest changed = all;
        changed.parts[index] = std::move(move.rest);
        std::erase_if(changed.parts, std::mem_fn(&Rest::is_done));
        move.rest = changed.is_done() ? Rest() : std::move(changed);
        Offer(std::move(move), moves);
      }
    }
  }
  return moves;
}

// The first alternative that needs no more has won.
void Decide(Move& move) {
  const Rest& either = move.rest;
  const auto winner = std::ranges::find_if(either.parts, &Rest::MayEnd);
  if (winner == either.parts.end()) return;
  for (size_t index = 0; index < either.parts.size(); ++index) {
    if (&either.parts[index] != &*winner)
      move.forgets.insert(move.forgets.end(), either.own[index].begin(), either.own[index].end());
  }
  move.rest = Rest(*winner);
}

// Alternatives go on side by side. Those that an attempt's first row does not fit are left to the
// attempts that their own first rows begin.
Moves MovesOfEither(const Rest& either, bool is_first_row) {
  std::vector<Moves> by_part;
  Moves moves;
  for (const Rest& part : either.parts) {
    for (const Move& move : by_part.emplace_back(MovesOf(part, is_first_row)))
      Offer({.variable = move.variable, .rest = {.kind = Kind::kEither}}, moves);
  }
  for (Move& move : moves) {
    for (size_t index = 0; index < by_part.size(); ++index) {
      const auto own = std::ranges::find(by_part[index], move.variable, &Move::variable);
      const bool takes_row = own != by_part[index].end();
      if (!takes_row && is_first_row) continue;
      if (takes_row)
        move.forgets.insert(move.forgets.end(), own->forgets.begin(), own->forgets.end());
      move.rest.parts.push_back(takes_row ? own->rest : either.parts[index]);
      move.rest.own.push_back(either.own[index]);
    }
    Decide(move);
  }
  return moves;
}

// The preferred one first.
Moves MovesOf(const Rest& rest, bool is_first_row) {
  switch (rest.kind) {
    case Kind::kVariable:
      return {{.variable = rest.variable}};
    case Kind::kSequence:
      return MovesOfSequence(rest, is_first_row);
    case Kind::kEither:
      return MovesOfEither(rest, is_first_row);
    case Kind::kAll:
      return MovesOfAll(rest, is_first_row);
    case Kind::kRepetition:
      return MovesOfRepetition(rest, is_first_row);
    case Kind::kAbsence:
      return {};
  }
  NES_UNREACHABLE();
}

Variables ForbiddenBy(const Rest& rest) {
  Variables forbidden;
  for (size_t index = 0; rest.kind == Kind::kSequence && index < CountOpenParts(rest); ++index) {
    if (rest.parts[index].kind != Kind::kAbsence) continue;
    for (const Rest& variable : rest.parts[index].parts) forbidden.push_back(variable.variable);
  }
  return forbidden;
}

bool TakesOneRow(const PatternNode& node) {
  return node.kind == Kind::kVariable ||
         (node.kind == Kind::kEither && std::ranges::all_of(node.parts, TakesOneRow));
}

class StepPatternReader {
 public:
  StepPatternReader(const PatternNode& pattern, absl::Span<const Name> variables)
      : pattern_(pattern), variables_(variables), leaves_(LeavesOf(pattern, variables)) {}

  absl::StatusOr<Rest> Read() const {
    Rest whole;
    for (const PatternNode* step : StepsOf(pattern_)) {
      const bool may_be_absence = step->kind == Kind::kAbsence && !whole.parts.empty();
      NES_ASSIGN_OR_RETURN(whole.parts.emplace_back(),
                           may_be_absence ? ReadAbsence(*step) : Read(*step));
    }
    return whole;
  }

 private:
  absl::StatusOr<Rest> ReadAbsence(const PatternNode& node) const {
    const PatternNode& part = node.parts[0];
    if (!TakesOneRow(part))
      return ErrorAt(node.location,
                     "NOT takes one variable, or several with OR, as in NOT (B OR C).");
    Rest absence{.kind = Kind::kAbsence};
    for (const size_t variable : LeavesOf(part, variables_))
      absence.parts.push_back({.kind = Kind::kVariable, .variable = variable});
    return absence;
  }

  absl::StatusOr<Rest> Read(const PatternNode& node, bool is_repeated = false) const {
    if (node.kind == Kind::kAbsence) {
      return ErrorAt(
          node.location,
          "An absence needs a row to begin with, so NOT is a later step of the outermost "
          "SEQ: A SEQ NOT B, or A SEQ NOT B SEQ C. Write a pattern for each alternative.");
    }
    Rest rest{.kind = node.kind, .least = node.least, .most = node.most};
    if (node.kind == Kind::kVariable) rest.variable = NumberOf(node, variables_);
    for (const PatternNode& part : node.parts) {
      NES_ASSIGN_OR_RETURN(rest.parts.emplace_back(),
                           Read(part, is_repeated || node.kind == Kind::kRepetition));
      if (node.kind != Kind::kEither) continue;
      // What a losing alternative has taken is forgotten, which would include earlier rounds.
      if (is_repeated && !TakesOneRow(part))
        return ErrorAt(
            part.location,
            "Within a repetition, each side of OR is one row. Write the rounds out with SEQ.");
      rest.own.push_back(TakesOneRow(part) ? Variables() : OwnVariablesOf(part));
    }
    return rest;
  }

  Variables OwnVariablesOf(const PatternNode& node) const {
    const Variables here = LeavesOf(node, variables_);
    Variables own;
    std::ranges::copy_if(
        std::set(here.begin(), here.end()), std::back_inserter(own), [&](size_t variable) {
          return std::ranges::count(here, variable) == std::ranges::count(leaves_, variable);
        });
    return own;
  }

  const PatternNode& pattern_;
  const absl::Span<const Name> variables_;
  const Variables leaves_;
};

}  // namespace

absl::StatusOr<plan::Automaton> CompileStepPattern(const PatternNode& pattern,
                                                   absl::Span<const Name> variables) {
  std::vector<Rest> rests(1);  // By state.
  NES_ASSIGN_OR_RETURN(rests[0], StepPatternReader(pattern, variables).Read());
  std::map<std::string, size_t> states;
  size_t bytes = 0;
  plan::Automaton automaton{.skips_rows = true};
  while (automaton.states.size() < rests.size()) {
    if (rests.size() > kMostPatternStates || bytes > kMostBytesOfKeys)
      return RefuseLargePattern(pattern.location);
    const Rest rest = std::move(rests[automaton.states.size()]);
    plan::Automaton::State state{.forbidden = ForbiddenBy(rest)};
    (state.forbidden.empty() ? state.accepts : state.accepts_at_limit) = rest.MayEnd();
    for (Move& move : MovesOf(rest, automaton.states.empty())) {
      std::string key;
      move.rest.AppendKey(key);
      bytes += key.size();
      const auto [target, is_new] = states.try_emplace(std::move(key), rests.size());
      if (is_new) rests.push_back(std::move(move.rest));
      state.edges.push_back({move.variable, target->second, std::move(move.forgets)});
    }
    automaton.states.push_back(std::move(state));
  }
  return automaton;
}

}  // namespace nes::sql
