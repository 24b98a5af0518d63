#include "nes-plan/analysis/column_references.h"

#include <algorithm>

#include "nes-common/status.h"

namespace nes {

bool Reads(const Expression& expression, const Schema& input) {
  if (expression.kind() == Expression::Kind::kColumn) {
    return expression.column() < input.size() &&
           input[expression.column()].type == expression.type() &&
           (expression.nullable() || !input[expression.column()].nullable);
  }
  return std::ranges::all_of(expression.arguments(),
                             [&](const Expression& argument) { return Reads(argument, input); });
}

std::vector<size_t> ColumnsOf(const Expression& expression, size_t width) {
  std::vector<bool> read(width);
  expression.MarkColumns(read);
  std::vector<size_t> columns;
  for (size_t index = 0; index < width; ++index) {
    if (read[index]) columns.push_back(index);
  }
  return columns;
}

Expression Rebase(const Expression& expression, const std::vector<std::optional<size_t>>& positions,
                  const Schema& input) {
  std::vector<Expression> definitions(positions.size(), expression);
  for (const size_t column : ColumnsOf(expression, positions.size())) {
    NES_CHECK(positions[column].has_value());
    definitions[column] = Expression::ColumnOf(input, *positions[column]);
  }
  const absl::StatusOr<Expression> rebased = expression.Substitute(definitions);
  NES_CHECK(rebased.ok());  // Neither its types nor its size have changed.
  return *rebased;
}

std::optional<Expression> RestrictTo(const Expression& expression, size_t width, size_t first,
                                     const Schema& part) {
  std::vector<std::optional<size_t>> positions(width);
  for (const size_t column : ColumnsOf(expression, width)) {
    if (column < first || column >= first + part.size()) return std::nullopt;
    positions[column] = column - first;
  }
  return Rebase(expression, positions, part);
}

}  // namespace nes
