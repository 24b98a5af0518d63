#pragma once

#include <memory>
#include <vector>

#include "nes-sql/patterns/pattern_rows.h"
#include "nes-sql/patterns/pattern_scope.h"

namespace nes::sql {

// Puts the operator together, for either notation.
class MatchBuilder {
 public:
  struct Parts {
    const PatternCore& core;  // It must outlive the builder.
    std::vector<Name> variables;
    plan::Automaton automaton;
    std::vector<BoundRelation> streams;
    std::vector<size_t> stream_of;  // By variable.
  };

  static absl::StatusOr<std::unique_ptr<MatchBuilder>> Make(Parts parts);

  MatchBuilder(Parts parts, PatternRows rows);

  plan::Match& match() { return match_; }
  PatternScope& scope() { return scope_; }

  // Call it once, first, with all conditions, which it rewrites for the calls below.
  absl::Status Prepare(absl::Span<Term> conditions);

  // A row fits that variable only if `condition` holds, or if any of `unless_missing` has no row.
  absl::Status Require(size_t variable, const Term& condition, absl::string_view clause,
                       const std::set<size_t>& unless_missing = {});

  // The same for a complete match, which is left out otherwise.
  absl::Status RequireOfMatch(const Term& condition, const std::set<size_t>& unless_missing);

  // These two add columns to the output. `*` stands for those of the variables in `starred`.
  absl::Status ShowKeys();
  absl::Status ShowMeasures(const std::set<size_t>& starred);

  absl::StatusOr<BoundRelation> Finish();

 private:
  absl::StatusOr<Expression> BindOverRegisters(const Term& condition, absl::string_view clause,
                                               const std::set<size_t>& unless_missing);
  absl::Status ShowColumnsOf(size_t variable);
  absl::Status Show(const SelectItem& item);
  absl::Status SettleVariables();

  const PatternCore& core_;
  std::vector<SelectItem> measures_;
  plan::Match match_;
  PatternRows rows_;
  PatternScope scope_;
  std::vector<std::vector<Expression>> conditions_;  // For each variable, those over the registers.
  std::vector<Expression> final_conditions_;
  plan::Project output_;
  UniqueNames names_;
};

}  // namespace nes::sql
