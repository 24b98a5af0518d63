#include "nes-operators/pattern/conditions.h"

#include <algorithm>
#include <set>

#include "nes-plan/analysis/column_references.h"

namespace nes {

Conditions::Conditions(const plan::Match& match, const Registers& registers,
                       CompiledConditions compiled)
    : registers_(registers), previews_(registers.blank()), columns_(previews_.size()) {
  std::set<size_t> telling;
  for (size_t variable = 0; variable < match.variables.size(); ++variable) {
    const auto& [name, flag_column, condition] = match.variables[variable];
    Test& test = tests_.emplace_back(flag_column, std::move(compiled[variable]));
    if (condition) test.reads = ColumnsOf(*condition, columns_.size());
    for (const size_t index : test.reads) {
      const plan::Match::Register& read = match.registers[index];
      // Such a one gets its value anew from the row, or from the nearer register.
      const bool is_overwritten =
          read.kind == plan::Match::Register::Kind::kLast && registers.IsAbout(index, variable);
      for (std::optional<size_t> next = is_overwritten ? read.nearer : index; next;
           next = match.registers[*next].nearer)
        telling.insert(*next);
    }
  }
  telling_.assign(telling.begin(), telling.end());
  for (size_t index = 0; index < columns_.size(); ++index)
    columns_[index] = registers.AsColumn(index, previews_[index]);
}

bool Conditions::Run(size_t variable, const OfferedRow& row, const Cells& cells) {
  const Test& test = tests_[variable];
  for (const size_t index : test.reads) {
    const bool changes = registers_.IsAbout(index, variable);
    if (changes) registers_.Preview(index, row, cells, previews_[index]);
    columns_[index] = registers_.AsColumn(index, changes ? previews_[index] : cells[index]);
  }
  const Arena::Scope scope(arena_);
  Rows rows = Rows::Of({.columns = absl::MakeSpan(columns_), .size = 1}, arena_);
  const absl::StatusOr<Batch> kept = test.code->Apply(rows, arena_);
  if (!kept.ok()) status_.Update(kept.status());
  return kept.ok() && kept->size > 0;
}

bool Conditions::AreAlike(const Cells& one, const Cells& other) const {
  return std::ranges::all_of(
      telling_, [&](size_t index) { return registers_.AreEqual(index, one[index], other[index]); });
}

}  // namespace nes
