#include "nes-functions/evaluator.h"

#include <cmath>
#include <functional>
#include <limits>
#include <string>
#include <utility>

#include "nes-common/data/type_dispatch.h"
#include "nes-functions/type_rules.h"

namespace nes {
namespace {

// As static_cast, but a float saturates, and nan becomes zero.
template <typename Target, typename Source>
Target ConvertNumber(Source number) {
  if constexpr (std::is_floating_point_v<Source> && std::is_integral_v<Target>) {
    using Limits = std::numeric_limits<Target>;
    if (std::isnan(number)) return 0;
    if (number <= static_cast<Source>(Limits::min())) return Limits::min();
    if (number >= static_cast<Source>(Limits::max())) return Limits::max();
  }
  return static_cast<Target>(number);
}

}  // namespace

Value Evaluator::Make(Type type, Word word, bool is_null) {
  values_.push_back({.word = word, .is_null = is_null});
  return {.id = static_cast<uint32_t>(values_.size() - 1), .type = type};
}

template <typename Wide>
Value Evaluator::Narrow(Type type, Wide number) {
  return DispatchOnStorage(type, [&]<typename Stored>() -> Value {
    if constexpr (std::is_same_v<Stored, Text>) {
      NES_UNREACHABLE();
    } else {
      return Make(type, ToWord(ConvertNumber<Stored>(number)));
    }
  });
}

// A double has so many more digits than a float that rounding twice does no harm.
template <typename Operation>
Value Evaluator::Wrapping(Value left, Value right, Operation operation) {
  if (IsFloat(left.type))
    return Narrow(left.type, operation(Get<double>(left), Get<double>(right)));
  return Narrow(left.type, operation(Get<uint64_t>(left), Get<uint64_t>(right)));
}

template <typename Comparison>
Value Evaluator::Compare(Value left, Value right, Comparison comparison) {
  if (IsStoredAsText(left.type)) {
    return Boolean(comparison(Get<Text>(left).view(), Get<Text>(right).view()));
  }
  if (IsFloat(left.type)) return Boolean(comparison(Get<double>(left), Get<double>(right)));
  if (IsStoredSigned(left.type))
    return Boolean(comparison(Get<int64_t>(left), Get<int64_t>(right)));
  return Boolean(comparison(Get<uint64_t>(left), Get<uint64_t>(right)));
}

std::optional<Constant> Evaluator::Result(Value value) const {
  if (failed_) return std::nullopt;
  if (values_[value.id].is_null) return Constant::Null(value.type);
  if (IsStoredAsText(value.type)) {
    return Constant{.type = value.type, .text = std::string(Get<Text>(value).view())};
  }
  return Constant{.type = value.type, .bits = Get<uint64_t>(value)};
}

Value Evaluator::Literal(const Constant& constant) {
  return Make(constant.type, ToWord(constant, texts_), constant.is_null);
}

Value Evaluator::Add(Value left, Value right) { return Wrapping(left, right, std::plus()); }

Value Evaluator::Subtract(Value left, Value right) { return Wrapping(left, right, std::minus()); }

Value Evaluator::Multiply(Value left, Value right) {
  return Wrapping(left, right, std::multiplies());
}

Value Evaluator::Negate(Value operand) {
  if (IsFloat(operand.type)) return Narrow(operand.type, -Get<double>(operand));
  return Narrow(operand.type, 0 - Get<uint64_t>(operand));
}

Value Evaluator::Divide(Value left, Value right) {
  if (IsFloat(left.type)) return Narrow(left.type, Get<double>(left) / Get<double>(right));
  if (Get<uint64_t>(right) == 0) return Number(left.type, 0);
  if (!IsStoredSigned(left.type)) {
    return Narrow(left.type, Get<uint64_t>(left) / Get<uint64_t>(right));
  }
  if (Get<int64_t>(right) == -1) return Negate(left);
  return Narrow(left.type, Get<int64_t>(left) / Get<int64_t>(right));
}

Value Evaluator::Remainder(Value left, Value right) {
  if (IsFloat(left.type)) {
    return Narrow(left.type, std::fmod(Get<double>(left), Get<double>(right)));
  }
  return Subtract(left, Multiply(Divide(left, right), right));
}

Value Evaluator::Equal(Value left, Value right) { return Compare(left, right, std::equal_to()); }

Value Evaluator::Less(Value left, Value right) { return Compare(left, right, std::less()); }

Value Evaluator::LessOrEqual(Value left, Value right) {
  return Compare(left, right, std::less_equal());
}

Value Evaluator::And(Value left, Value right) {
  return Narrow(left.type, Get<uint64_t>(left) & Get<uint64_t>(right));
}

Value Evaluator::Or(Value left, Value right) {
  return Narrow(left.type, Get<uint64_t>(left) | Get<uint64_t>(right));
}

Value Evaluator::Xor(Value left, Value right) {
  return Narrow(left.type, Get<uint64_t>(left) ^ Get<uint64_t>(right));
}

Value Evaluator::Not(Value operand) { return Boolean(!Get<bool>(operand)); }

Value Evaluator::ShiftLeft(Value bits, Value count) {
  return Narrow(bits.type, Get<uint64_t>(bits) << (Get<uint64_t>(count) % 64));
}

Value Evaluator::ShiftRight(Value bits, Value count) {
  return Narrow(bits.type, Get<uint64_t>(bits) >> (Get<uint64_t>(count) % 64));
}

Value Evaluator::SizeOf(Value text) { return Narrow(Type::kUInt64, Get<Text>(text).size); }

Value Evaluator::Select(Value condition, Value if_true, Value if_false) {
  return Get<bool>(condition) ? if_true : if_false;
}

Value Evaluator::Convert(Value operand, Type type) {
  if (operand.type == type) return operand;
  if (operand.type == Type::kNull) return Literal(Constant::Null(type));
  Value converted;
  if (type == Type::kBoolean) {
    converted = Not(Equal(operand, Number(operand.type, 0)));
  } else if (IsFloat(operand.type)) {
    converted = Narrow(type, Get<double>(operand));
  } else if (IsStoredSigned(operand.type)) {
    converted = Narrow(type, Get<int64_t>(operand));
  } else {
    converted = Narrow(type, Get<uint64_t>(operand));
  }
  return WithNull(converted, IsNull(operand));
}

Value Evaluator::IsNull(Value operand) { return Boolean(values_[operand.id].is_null); }

Value Evaluator::WithNull(Value operand, Value is_null) {
  return Make(operand.type, values_[operand.id].word, Get<bool>(is_null));
}

Value Evaluator::WithoutNull(Value operand) { return Make(operand.type, values_[operand.id].word); }

Value Evaluator::Guarded(Value needed, absl::FunctionRef<Value()> emit) {
  const bool outer = std::exchange(needed_, needed_ && Get<bool>(needed));
  const Value result = emit();
  needed_ = outer;
  return result;
}

Value Evaluator::Call(const LibraryFunction& function, absl::Span<const Value> arguments) {
  const auto first = Get<double>(arguments[0]);
  if (arguments.size() == 1) {
    return Narrow(Type::kFloat64, reinterpret_cast<double (*)(double)>(function.address)(first));
  }
  const auto of_two = reinterpret_cast<double (*)(double, double)>(function.address);
  return Narrow(Type::kFloat64, of_two(first, Get<double>(arguments[1])));
}

Value Evaluator::Call(const NativeFunction& function, absl::Span<const Value> arguments) {
  has_taken_risk_ = true;
  call_.ClearResult(function.result);
  if (needed_ && !failed_) {
    for (size_t index = 0; index < arguments.size(); ++index) {
      call_.arguments.at(index) = values_[arguments[index].id].word;
    }
    function.run(call_);
    failed_ = !call_.status.ok();
  }
  return Make(function.result, call_.result, call_.is_null);
}

void Evaluator::FailIf(Value condition, absl::string_view /*message*/,
                       std::optional<Value> /*culprit*/) {
  has_taken_risk_ = true;
  failed_ = failed_ || (needed_ && Get<bool>(condition));
}

}  // namespace nes
