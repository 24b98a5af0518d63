// What a function's logic is written against. The compiler implements it, and so does the folding
// of constants. Nothing here knows MLIR.
#pragma once

#include <cstdint>
#include <optional>

#include "absl/functional/function_ref.h"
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

// A function of C's maths library, from one or two doubles to a double. It is called directly and
// for every row. Under its C name, LLVM knows it and uses an instruction where the CPU has one.
struct LibraryFunction {
  absl::string_view name;
  void* address = nullptr;
};

struct NativeFunction;

// For each argument of a call, its value if it is a literal other than NULL, and otherwise null.
using Literals = absl::Span<const Constant* const>;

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

  // For booleans, or bit by bit for integers.
  virtual Value And(Value left, Value right) = 0;
  virtual Value Or(Value left, Value right) = 0;
  virtual Value Xor(Value left, Value right) = 0;
  virtual Value Not(Value operand) = 0;  // Only for booleans.

  // For UINT64. Both fill with zeros, and take `count` modulo 64.
  virtual Value ShiftLeft(Value bits, Value count) = 0;
  virtual Value ShiftRight(Value bits, Value count) = 0;

  // In bytes, as UINT64.
  virtual Value SizeOf(Value text) = 0;

  // Keeps the NULL mark of the side that it picks.
  virtual Value Select(Value condition, Value if_true, Value if_false) = 0;

  // Between any types but text, as C++ does; a float beyond an integer type's range saturates.
  // Keeps the NULL mark.
  virtual Value Convert(Value operand, Type type) = 0;

  virtual Value IsNull(Value operand) = 0;
  // `operand`, marked NULL exactly where `is_null` holds.
  virtual Value WithNull(Value operand, Value is_null) = 0;
  virtual Value WithoutNull(Value operand) = 0;

  // What `emit` builds is needed only where `needed` holds, and can fail the query only there.
  virtual Value Guarded(Value needed, absl::FunctionRef<Value()> emit) = 0;

  // Takes floats, and gives a FLOAT64.
  virtual Value Call(const LibraryFunction& function, absl::Span<const Value> arguments) = 0;

  // Runs only for the rows in which the result is needed. In others that is zero or an empty text.
  // The function may mark it NULL. The builder keeps a copy of `function`.
  virtual Value Call(const NativeFunction& function, absl::Span<const Value> arguments) = 0;

  // Fails the query if `condition` holds for a row in which this function's result is needed. Any
  // "{}" in `message` is replaced by `culprit`.
  virtual void FailIf(Value condition, absl::string_view message, std::optional<Value> culprit) = 0;
};

}  // namespace nes
