#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "nes-common/data/arena.h"
#include "nes-functions/expression_builder.h"
#include "nes-functions/native/native_call.h"

namespace nes {

// A builder that computes at once instead of emitting code, with the results that compiled code
// would have. It folds constants by running the functions' own `emit`.
class Evaluator final : public ExpressionBuilder {
 public:
  // It fails once functions have made more than `most_text_bytes` of text.
  explicit Evaluator(size_t most_text_bytes) { call_.text_bytes_left = most_text_bytes; }
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;

  // Nothing if anything has failed.
  std::optional<Constant> Result(Value value) const;

  // Whether any step so far is one that fails for some values.
  bool has_taken_risk() const { return has_taken_risk_; }

  Value Literal(const Constant& constant) override;
  Value Add(Value left, Value right) override;
  Value Subtract(Value left, Value right) override;
  Value Multiply(Value left, Value right) override;
  Value Negate(Value operand) override;
  Value Divide(Value left, Value right) override;
  Value Remainder(Value left, Value right) override;
  Value Equal(Value left, Value right) override;
  Value Less(Value left, Value right) override;
  Value LessOrEqual(Value left, Value right) override;
  Value And(Value left, Value right) override;
  Value Or(Value left, Value right) override;
  Value Xor(Value left, Value right) override;
  Value Not(Value operand) override;
  Value ShiftLeft(Value bits, Value count) override;
  Value ShiftRight(Value bits, Value count) override;
  Value SizeOf(Value text) override;
  Value Select(Value condition, Value if_true, Value if_false) override;
  Value Convert(Value operand, Type type) override;
  Value IsNull(Value operand) override;
  Value WithNull(Value operand, Value is_null) override;
  Value WithoutNull(Value operand) override;
  Value Guarded(Value needed, absl::FunctionRef<Value()> emit) override;
  Value Call(const LibraryFunction& function, absl::Span<const Value> arguments) override;
  Value Call(const NativeFunction& function, absl::Span<const Value> arguments) override;
  void FailIf(Value condition, absl::string_view message, std::optional<Value> culprit) override;

 private:
  struct Known {
    Word word;
    bool is_null;
  };

  template <typename Stored>
  Stored Get(Value value) const {
    return FromWord<Stored>(values_[value.id].word);
  }

  Value Make(Type type, Word word, bool is_null = false);
  // `number` is a double for a float type, and otherwise an integer. It is cut down to `type`.
  template <typename Wide>
  Value Narrow(Type type, Wide number);
  template <typename Operation>
  Value Wrapping(Value left, Value right, Operation operation);
  template <typename Comparison>
  Value Compare(Value left, Value right, Comparison comparison);

  Arena texts_;
  NativeCall call_{texts_};
  std::vector<Known> values_;
  bool needed_ = true;
  bool failed_ = false;
  bool has_taken_risk_ = false;
};

}  // namespace nes
