// Lets a native function take an array of numbers, and return a std::vector<float> as FLOAT32[].
#pragma once

#include <limits>
#include <vector>

#include "nes-common/data/array.h"
#include "nes-functions/native/native_function.h"
#include "nes-functions/nested/array_call.h"

namespace nes {

// Any array of numbers, as a native function's parameter. A NULL element is nan.
class Numbers {
 public:
  explicit Numbers(Text packed) : array_(Type::kFloat64, packed) {}

  size_t size() const { return array_.size(); }
  bool IsNull(size_t index) const { return array_.IsNull(index); }

  double operator[](size_t index) const {
    return IsNull(index) ? std::numeric_limits<double>::quiet_NaN() : array_.Get<double>(index);
  }

 private:
  ArrayView array_;
};

namespace native_internal {

template <>
struct Parameter<Numbers> : PlainParameter {
  static std::optional<Type> Accept(Type type) {
    const std::optional<Type> element = ElementTypeOf(type);
    return element && AreNumbers({*element}) ? std::optional(ArrayOf(Type::kFloat64))
                                             : std::nullopt;
  }

  static auto Bind(const Constant* /*literal*/) {
    return [](NativeCall& call, size_t index) {
      return Numbers(FromWord<Text>(call.arguments[index]));
    };
  }
};

template <>
struct Result<std::vector<float>> : PlainResult<ArrayOf(Type::kFloat32)> {
  static void Put(NativeCall& call, const std::vector<float>& values) {
    ArrayBuilder array(Type::kFloat32);
    for (const float value : values) array.Append(value);
    ReturnArray(array, call);
  }
};

}  // namespace native_internal

}  // namespace nes
