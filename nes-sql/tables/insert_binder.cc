#include "nes-sql/tables/insert_binder.h"

#include <algorithm>

#include "nes-common/data/batch_codec.h"
#include "nes-common/data/type_dispatch.h"
#include "nes-common/suggestion.h"
#include "nes-plan/analysis/fold_constants.h"
#include "nes-sql/binder/lookup.h"
#include "nes-sql/binder/term_binder.h"
#include "nes-sql/syntax/terms/literal_parser.h"
#include "nes-sql/tables/table_binder.h"

namespace nes::sql {
namespace {

class NoColumns final : public Scope {
 public:
  absl::StatusOr<std::optional<Expression>> Resolve(const Term& term) override {
    if (term.kind != Term::Kind::kName && !IsAggregate(term) && term.over == nullptr)
      return std::nullopt;
    return ErrorAt(term.location, "VALUES takes constants. Put text in single quotes.");
  }
};

absl::StatusOr<Constant> Evaluate(const Expression& value, const Column& column) {
  const Expression folded = FoldConstants(value);
  if (folded.kind() == Expression::Kind::kLiteral) {
    if (folded.value().is_null && column.nullable) return Constant::Null(column.type);
    if (folded.value().is_null)
      return InvalidInput("`%s` is NOT NULL. Give a value.", column.name.spelling);
    if (folded.type() == column.type) return folded.value();
    if (folded.type() == Type::kText) return ReadConstant(column.type, folded.value().text);
  }
  const absl::StatusOr<Expression> fitted = Expression::Call("FIT", {folded}, column.type);
  if (fitted.ok()) {
    const Expression result = FoldConstants(*fitted);
    if (result.kind() == Expression::Kind::kLiteral) return result.value();
  }
  return InvalidInput("This does not fit `%s`, which is %s. Give another value.",
                      column.name.spelling, NameOf(column.type));
}

void Store(const Constant& value, const ColumnData& column, size_t row, Arena& arena) {
  DispatchOnStorage(value.type, [&]<typename Stored>() {
    if constexpr (std::is_same_v<Stored, Text>) {
      column.As<Text>()[row] = arena.Copy(value.text);
    } else if constexpr (std::is_floating_point_v<Stored>) {
      column.As<Stored>()[row] = static_cast<Stored>(value.AsDouble());
    } else {
      column.As<Stored>()[row] = static_cast<Stored>(value.bits);
    }
  });
  if (value.is_null) column.SetNull(row);
}

// In the order of the statement.
absl::StatusOr<Schema> ChooseColumns(const Insert& insert, const Schema& all) {
  if (insert.columns.empty()) return all;
  Schema chosen;
  for (const Identifier& name : insert.columns) {
    NES_ASSIGN_OR_RETURN(const size_t column, LookUpEntry(name, all, "column"));
    if (std::ranges::count(chosen, all[column]) > 0)
      return ErrorAt(name.location, "This column is named twice. Remove one.");
    chosen.push_back(all[column]);
  }
  NES_RETURN_IF_ERROR(
      At(insert.table.location, ChooseWrittenColumns(all, NamesOf(chosen)).status()));
  return chosen;
}

}  // namespace

absl::StatusOr<TableChange> BindInsert(const Insert& insert, const Catalog& catalog,
                                       const Environment& environment) {
  NES_ASSIGN_OR_RETURN(const size_t index, LookUpEntry(insert.table, catalog.tables, "table"));
  const Table& table = catalog.tables[index];
  TableChange change{.table = table.name.spelling};
  NES_ASSIGN_OR_RETURN(change.sink, At(insert.table.location, SinkOf(table)));
  NES_ASSIGN_OR_RETURN(const Schema all, At(insert.table.location, ColumnsOf(table, environment)));
  NES_ASSIGN_OR_RETURN(change.schema, ChooseColumns(insert, all));

  Arena arena;
  NoColumns scope;
  const Batch batch = AllocateBatch(change.schema, insert.rows.size(), arena);
  for (size_t row = 0; row < batch.size; ++row) {
    const auto& [values, location] = insert.rows[row];
    if (values.size() != change.schema.size()) {
      return ErrorAt(location, "This row has %s. Give one for each of %s.",
                     CountOf(values.size(), "value"), ListNames(change.schema));
    }
    for (size_t column = 0; column < values.size(); ++column) {
      NES_ASSIGN_OR_RETURN(const Expression bound, BindTerm(values[column], scope));
      NES_ASSIGN_OR_RETURN(const Constant value,
                           At(values[column].location, Evaluate(bound, change.schema[column])));
      Store(value, batch.columns[column], row, arena);
    }
  }
  EncodeBatch(change.schema, batch, change.rows);
  return change;
}

}  // namespace nes::sql
