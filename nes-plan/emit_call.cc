#include "nes-plan/emit_call.h"

#include <optional>
#include <vector>

namespace nes {
namespace {

class CallArguments final : public Arguments {
 public:
  CallArguments(ExpressionBuilder& builder, const Expression& call,
                absl::FunctionRef<Value(const Expression&)> emit_argument)
      : builder_(builder),
        call_(call),
        emit_argument_(emit_argument),
        literals_(call.literals()),
        values_(call.arguments().size()) {}

  size_t size() const override { return values_.size(); }
  Type result_type() const override { return call_.type(); }
  Literals literals() const override { return literals_; }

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
    return emit_argument_(argument);
  }

  ExpressionBuilder& builder_;
  const Expression& call_;
  absl::FunctionRef<Value(const Expression&)> emit_argument_;
  std::vector<const Constant*> literals_;
  std::vector<std::optional<Value>> values_;
};

}  // namespace

Value EmitCall(ExpressionBuilder& builder, const Expression& call,
               absl::FunctionRef<Value(const Expression&)> emit_argument) {
  CallArguments arguments(builder, call, emit_argument);
  const auto emit = [&] {
    return call.function().emit(builder, arguments);
  };
  const Nulls nulls = call.function().nulls;
  if (nulls != Nulls::kPropagate && nulls != Nulls::kAtLeast) {
    return call.nullable() ? emit() : builder.WithoutNull(emit());
  }
  // All are computed first, so that which one fails does not depend on how `emit` is written.
  std::vector<Value> values;
  values.reserve(arguments.size());
  for (size_t index = 0; index < arguments.size(); ++index) values.push_back(arguments[index]);
  if (!call.nullable()) return builder.WithoutNull(emit());
  const Value any_null = EmitAnyNull(builder, values);
  const Value result = builder.Guarded(builder.Not(any_null), emit);
  if (nulls == Nulls::kPropagate) return builder.WithNull(result, any_null);
  return builder.WithNull(result, builder.Or(any_null, builder.IsNull(result)));
}

Value EmitAnyNull(ExpressionBuilder& builder, absl::Span<const Value> values) {
  Value any_null = builder.Boolean(false);
  for (const Value value : values) any_null = builder.Or(any_null, builder.IsNull(value));
  return any_null;
}

}  // namespace nes
