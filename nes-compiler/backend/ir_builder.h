// A narrow door to MLIR. Code generators use this instead of MLIR's headers, which are slow to
// compile. It emits the arith, scf and llvm dialects.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace mlir {
class ModuleOp;
}  // namespace mlir

namespace nes {

enum class IrType : uint8_t { kBit, kInt8, kInt16, kInt32, kInt64, kFloat32, kFloat64, kPointer };

// An SSA value, or none.
struct IrValue {
  void* handle = nullptr;

  explicit operator bool() const { return handle != nullptr; }
};

using IrValues = std::vector<IrValue>;

// Whether an integer operation reads its operands as signed. Floats ignore it.
enum class Sign : uint8_t { kSigned, kUnsigned };

// Builds one module of functions. Operations pick their integer or float form by their operands.
class IrBuilder {
 public:
  IrBuilder();
  ~IrBuilder();

  // Adds a function that returns a 64-bit integer. `body` gets its parameters.
  void Function(absl::string_view name, absl::Span<const IrType> parameters,
                absl::FunctionRef<IrValue(const IrValues&)> body);

  // Emits at the start of the current function, outside all loops, unless much is there already.
  // `emit` may use only the function's parameters.
  IrValue Hoisted(absl::FunctionRef<IrValue()> emit);

  IrValue Integer(IrType type, uint64_t bits);
  IrValue Int64(uint64_t bits) { return Integer(IrType::kInt64, bits); }
  IrValue Float(IrType type, double value);

  IrValue Add(IrValue left, IrValue right);
  IrValue Subtract(IrValue left, IrValue right);
  IrValue Multiply(IrValue left, IrValue right);
  IrValue Divide(Sign sign, IrValue left, IrValue right);
  IrValue Remainder(Sign sign, IrValue left, IrValue right);
  IrValue NegateFloat(IrValue operand);

  IrValue And(IrValue left, IrValue right);
  IrValue Or(IrValue left, IrValue right);
  IrValue Xor(IrValue left, IrValue right);
  IrValue Not(IrValue bit) { return Xor(bit, Integer(IrType::kBit, 1)); }
  IrValue ShiftLeft(IrValue value, IrValue bits);
  IrValue ShiftRight(IrValue value, IrValue bits);  // Fills with zeros.

  // All are false if a float is NaN.
  IrValue Equal(IrValue left, IrValue right);
  IrValue Less(Sign sign, IrValue left, IrValue right);
  IrValue LessOrEqual(Sign sign, IrValue left, IrValue right);
  IrValue Select(IrValue condition, IrValue if_true, IrValue if_false);

  // Between numbers. `sign` is that of the integer side, or of the source if both are integers.
  // Floats saturate.
  IrValue Convert(Sign sign, IrValue value, IrType type);

  IrValue Offset(IrValue pointer, IrValue bytes);
  IrValue Offset(IrValue pointer, uint64_t bytes) { return Offset(pointer, Int64(bytes)); }
  // Neither needs alignment.
  IrValue Load(IrType type, IrValue pointer);
  void Store(IrValue value, IrValue pointer);
  void PrefetchForWrite(IrValue pointer);

  // `address` is null for an LLVM intrinsic.
  IrValue Call(absl::string_view name, void* address, IrType result, const IrValues& arguments);

  // Counts from `begin` up to `end`. `body(index, carried)` returns the next `carried`.
  IrValue For(IrValue begin, IrValue end, IrValue carried,
              absl::FunctionRef<IrValue(IrValue, IrValue)> body);

  // Runs `body(carried)` until the first value that it returns is false. The second is the next
  // `carried`. Returns the second and all further values of the last round.
  IrValues Repeat(IrValue carried, absl::FunctionRef<IrValues(IrValue)> body);

  // A real branch. Both sides return values of the same types.
  IrValues If(IrValue condition, absl::FunctionRef<IrValues()> if_true,
              absl::FunctionRef<IrValues()> if_false);

  // The module as MLIR text.
  std::string Print() const;

  // For MachineCode.
  mlir::ModuleOp module() const;
  const std::map<std::string, void*>& native_functions() const { return native_functions_; }

 private:
  struct State;

  std::unique_ptr<State> state_;
  std::map<std::string, void*> native_functions_;
};

}  // namespace nes
