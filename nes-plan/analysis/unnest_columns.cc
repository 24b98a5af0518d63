#include "nes-plan/analysis/unnest_columns.h"

#include <vector>

#include "nes-plan/analysis/column_references.h"

namespace nes {

std::optional<Expression> MoveBeforeUnnest(const Expression& expression, const Plan& unnest) {
  std::vector<std::optional<size_t>> positions(unnest.schema().size());
  for (const size_t column : ColumnsOf(expression, positions.size())) {
    if (column < plan::Unnest::kOwnColumns) return std::nullopt;
    positions[column] = column - 1;
  }
  return Rebase(expression, positions, unnest.input().schema());
}

}  // namespace nes
