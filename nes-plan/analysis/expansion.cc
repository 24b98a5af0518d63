#include "nes-plan/analysis/expansion.h"

#include <vector>

#include "nes-plan/analysis/column_references.h"

namespace nes {

std::optional<ExpansionShape> ShapeOf(const Plan& plan) {
  if (plan.As<plan::Unnest>() != nullptr) return ExpansionShape{plan::Unnest::kOwnColumns, 1};
  if (const auto* lookup = plan.As<plan::Lookup>())
    return ExpansionShape{lookup->table.source.schema.size() + 1, 0};
  if (const auto* apply = plan.As<plan::Apply>())
    return ExpansionShape{apply->function->results.size() + 1, apply->function->parameters.size()};
  if (const auto* infer = plan.As<plan::Infer>()) {
    const OperatorDeclaration& columns = infer->model->declaration;
    return ExpansionShape{columns.results.size() + 1, columns.parameters.size()};
  }
  return std::nullopt;
}

std::optional<Expression> MoveBeforeExpansion(const Expression& expression, const Plan& expansion) {
  const ExpansionShape shape = ShapeOf(expansion).value();
  std::vector<std::optional<size_t>> positions(expansion.schema().size());
  for (const size_t column : ColumnsOf(expression, positions.size())) {
    if (column < shape.own_columns) return std::nullopt;
    positions[column] = column - shape.own_columns + shape.used_up_columns;
  }
  return Rebase(expression, positions, expansion.input().schema());
}

}  // namespace nes
