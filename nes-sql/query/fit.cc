#include "nes-sql/query/fit.h"

#include "nes-common/status.h"

namespace nes::sql {

absl::StatusOr<Expression> FitInto(const Column& column, Expression value) {
  if (value.type() != column.type) {
    NES_ASSIGN_OR_RETURN(value, Expression::Call("FIT", {value}, column.type));
  }
  if (!value.nullable() || column.nullable) return value;
  return Expression::Call("NOT_NULL",
                          {value, Expression::Literal(Constant::OfText(column.name.spelling))});
}

}  // namespace nes::sql
