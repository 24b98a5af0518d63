#include "nes-compiler/codegen/expression_code.h"

#include <optional>

namespace nes {
namespace {

class CallArguments final : public Arguments {
 public:
  CallArguments(KernelBuilder& builder, const Expression& call, const RowValues& row)
      : builder_(builder), call_(call), row_(row), values_(call.arguments().size()) {}

  size_t size() const override { return values_.size(); }
  Type result_type() const override { return call_.type(); }

  Value operator[](size_t index) override {
    std::optional<Value>& value = values_[index];
    if (!value) value = Emit(call_.arguments()[index]);
    return *value;
  }

  Value OnlyIf(Value needed, size_t index) override {
    return builder_.Guarded(needed, [&] { return (*this)[index]; });
  }

 private:
  Value Emit(const Expression& argument) {
    if (argument.kind() == Expression::Kind::kLiteral && call_.function().specializes_on_literals) {
      return builder_.Literal(argument.value());
    }
    return EmitExpression(builder_, argument, row_);
  }

  KernelBuilder& builder_;
  const Expression& call_;
  const RowValues& row_;
  std::vector<std::optional<Value>> values_;
};

Value EmitCall(KernelBuilder& builder, const Expression& call, const RowValues& row) {
  CallArguments arguments(builder, call, row);
  const auto emit = [&] {
    return call.function().emit(builder, arguments);
  };
  if (!call.nullable()) return builder.WithoutNull(emit());
  if (call.function().nulls != Nulls::kPropagate) return emit();
  std::vector<Value> values;
  values.reserve(arguments.size());
  for (size_t index = 0; index < arguments.size(); ++index) values.push_back(arguments[index]);
  const Value any_null = EmitAnyNull(builder, values);
  return builder.WithNull(builder.Guarded(builder.Not(any_null), emit), any_null);
}

}  // namespace

Value EmitExpression(KernelBuilder& builder, const Expression& expression, const RowValues& row) {
  switch (expression.kind()) {
    case Expression::Kind::kColumn:
      return row[expression.column()];
    case Expression::Kind::kLiteral:
      return builder.Parameter(expression.value());
    case Expression::Kind::kCall:
      return EmitCall(builder, expression, row);
  }
  NES_UNREACHABLE();
}

Value EmitAnyNull(KernelBuilder& builder, absl::Span<const Value> values) {
  Value any_null = builder.Boolean(false);
  for (const Value value : values) any_null = builder.Or(any_null, builder.IsNull(value));
  return any_null;
}

}  // namespace nes
