#pragma once

#include <optional>
#include <set>
#include <vector>

#include "nes-sql/patterns/pattern_rows.h"

namespace nes::sql {

// What a pattern's conditions and measures see: its registers, which it adds as they are asked for.
class PatternScope final : public Scope {
 public:
  using Kind = plan::Match::Register::Kind;

  // `streams` has one for each of the match's variables. The others must outlive the scope.
  PatternScope(plan::Match& match, PatternRows& rows, std::vector<size_t> streams);

  size_t StreamOf(size_t variable) const { return streams_[variable]; }

  // Those that qualify the names within `term`.
  std::set<size_t> VariablesOf(const Term& term) const;

  // Whether it reads nothing but the row that is to become that variable's.
  bool IsAboutOwnRow(const Term& term, size_t variable) const;

  // Whether it has an aggregate, FIRST or LAST, and reads that variable's rows in no other way.
  bool OnlySummarizes(const Term& term, size_t variable) const;

  // What that variable asks of a row by itself, over its stream. Values that could fail are
  // computed only for the rows that meet those that are known by then.
  std::vector<Expression>& row_conditions(size_t variable) { return row_conditions_[variable]; }

  // The variable whose condition is being bound. Nothing for the measures.
  void Focus(std::optional<size_t> variable) { focus_ = variable; }

  absl::StatusOr<std::optional<Expression>> Resolve(const Term& term) override;

  // The register with that meaning. `offset` counts rows from the first or the last.
  absl::StatusOr<Expression> Provide(Kind kind, std::optional<size_t> variable,
                                     std::optional<size_t> column, size_t offset = 0);

 private:
  // A value of each of some rows.
  struct Reading {
    std::optional<size_t> variable;
    size_t stream;
    Expression value;
  };

  bool ReadsRowOf(const Term& term, size_t variable) const;
  absl::StatusOr<Reading> Read(const Term& term);
  absl::StatusOr<Expression> Provide(Kind kind, const Reading& reading, size_t offset = 0);
  absl::StatusOr<Expression> ResolveCall(const Term& call);
  absl::StatusOr<Expression> Navigate(Kind kind, const Term& call);
  absl::StatusOr<Expression> Count(const Term& call);
  absl::StatusOr<Expression> Aggregate(const Term& call);
  Name NameRegister(const plan::Match::Register& one, size_t offset) const;

  plan::Match& match_;
  PatternRows& rows_;
  const std::vector<size_t> streams_;
  std::vector<std::vector<Expression>> row_conditions_;
  std::vector<Name> variables_;
  std::optional<size_t> focus_;
  Schema registers_;
};

}  // namespace nes::sql
