#include "nes-compiler/codegen/expression_code.h"

namespace nes {

Value EmitExpression(KernelBuilder& builder, const Expression& expression, const RowValues& row) {
  switch (expression.kind()) {
    case Expression::Kind::kColumn:
      return row[expression.column()];
    case Expression::Kind::kLiteral:
      return builder.Parameter(expression.value());
    case Expression::Kind::kCall:
      return EmitCall(builder, expression, [&](const Expression& argument) {
        return EmitExpression(builder, argument, row);
      });
  }
  NES_UNREACHABLE();
}

}  // namespace nes
