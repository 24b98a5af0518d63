// What a function's logic is written against. The compiler implements it; nothing here knows MLIR.
#pragma once

#include <cstdint>
#include <optional>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"

#include "nes-common/data/constant.h"
#include "nes-common/data/type.h"

namespace nes {

// Stands for a value that the generated code will compute for each row.
struct Value {
  uint32_t id = 0;
  Type type = Type::kNull;
};

// A C++ function for generated code to call. It takes each argument as a 64-bit integer or a
// double, and a text as a pointer and a size. It returns a 64-bit integer or a double.
struct NativeFunction {
  absl::string_view name;  // Unique in the process.
  void* address = nullptr;
  Type result = Type::kInt64;
};

// Emits code without branches: both sides of a Select are computed. Unless a method says
// otherwise, its operands have one type, it disregards their NULL marks, and its result has none.
class ExpressionBuilder {
 public:
  virtual ~ExpressionBuilder() = default;

  // A value that the optimizer sees and can specialise on.
  virtual Value Literal(const Constant& constant) = 0;
  Value Boolean(bool value) { return Literal(Constant::Boolean(value)); }
  Value Number(Type type, int64_t value) {
    return Literal(IsFloat(type) ? Constant::Float(type, static_cast<double>(value))
                                 : Constant::Integer(type, value));
  }

  // Integers wrap.
  virtual Value Add(Value left, Value right) = 0;
  virtual Value Subtract(Value left, Value right) = 0;
  virtual Value Multiply(Value left, Value right) = 0;
  virtual Value Negate(Value operand) = 0;
  // Integers truncate. Dividing one by zero gives an arbitrary result, and never traps.
  virtual Value Divide(Value left, Value right) = 0;
  virtual Value Remainder(Value left, Value right) = 0;

  // For any type. Floats compare as in IEEE 754, and texts byte by byte.
  virtual Value Equal(Value left, Value right) = 0;
  virtual Value Less(Value left, Value right) = 0;
  virtual Value LessOrEqual(Value left, Value right) = 0;

  virtual Value And(Value left, Value right) = 0;
  virtual Value Or(Value left, Value right) = 0;
  virtual Value Not(Value operand) = 0;

  // Keeps the NULL mark of the side that it picks.
  virtual Value Select(Value condition, Value if_true, Value if_false) = 0;

  // Between any types but text, as C++ does; a float beyond an integer type's range saturates.
  // Keeps the NULL mark.
  virtual Value Convert(Value operand, Type type) = 0;

  virtual Value IsNull(Value operand) = 0;
  // `operand`, marked NULL exactly where `is_null` holds.
  virtual Value WithNull(Value operand, Value is_null) = 0;

  virtual Value Call(const NativeFunction& function, absl::Span<const Value> arguments) = 0;

  // Fails the query if `condition` holds for a row in which this function's result is needed. Any
  // "{}" in `message` is replaced by `culprit`.
  virtual void FailIf(Value condition, absl::string_view message, std::optional<Value> culprit) = 0;
};

}  // namespace nes
