// The C++ types that a native function's parameters can have. native_function.h lists them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"

#include "nes-functions/idioms.h"
#include "nes-functions/native/native_call.h"
#include "nes-functions/type_rules.h"

namespace nes::native_internal {

// A Parameter<T> brings an argument to a C++ parameter of type T:
//
//   Accept    the SQL type that the engine is to convert an argument to, if it will do at all
//   Check     refuses a bad literal
//   Convert   emits any further conversion
//   Bind      returns the reader for one call, which knows the argument if it is a literal
template <typename Target>
struct Parameter;

struct PlainParameter {
  static absl::Status Check(const Constant* /*literal*/) { return absl::OkStatus(); }
  static Value Convert(ExpressionBuilder& /*builder*/, Value argument) { return argument; }
};

template <typename Stored>
struct StoredParameter : PlainParameter {
  static auto Bind(const Constant* /*literal*/) {
    return [](NativeCall& call, size_t index) {
      return FromWord<Stored>(call.arguments[index]);
    };
  }
};

template <>
struct Parameter<double> : StoredParameter<double> {
  static std::optional<Type> Accept(Type type) {
    return AreNumbers({type}) ? std::optional(Type::kFloat64) : std::nullopt;
  }
};

template <>
struct Parameter<int64_t> : StoredParameter<int64_t> {
  static std::optional<Type> Accept(Type type) {
    return AreIntegers({type}) ? std::optional(WidestOfKind(type)) : std::nullopt;
  }
  static Value Convert(ExpressionBuilder& builder, Value argument) {
    return SaturateToInt64(builder, argument);
  }
};

template <>
struct Parameter<absl::string_view> : PlainParameter {
  static std::optional<Type> Accept(Type type) {
    return MayBeText(type) ? std::optional(Type::kText) : std::nullopt;
  }
  static auto Bind(const Constant* /*literal*/) {
    return [](NativeCall& call, size_t index) {
      return FromWord<Text>(call.arguments[index]).view();
    };
  }
};

template <>
struct Parameter<absl::Time> : PlainParameter {
  static std::optional<Type> Accept(Type type) {
    return type == Type::kTimestamp ? type : Parameter<int64_t>::Accept(type);
  }
  static Value Convert(ExpressionBuilder& builder, Value argument) {
    return ToTimestamp(builder, argument);
  }
  static auto Bind(const Constant* /*literal*/) {
    return [](NativeCall& call, size_t index) {
      return absl::FromUnixMicros(FromWord<int64_t>(call.arguments[index]));
    };
  }
};

template <typename Prepared>
struct Parameter<const Prepared&> : Parameter<absl::string_view> {
  // Either what was prepared for all rows or, if that is null, what was for this one.
  struct Held {
    const Prepared* shared = nullptr;
    std::optional<Prepared> own;

    // NOLINTNEXTLINE(google-explicit-constructor): it stands in for the parameter.
    operator const Prepared&() const { return shared != nullptr ? *shared : *own; }
  };

  static absl::Status Check(const Constant* literal) {
    return literal == nullptr ? absl::OkStatus() : Prepared::Prepare(literal->text).status();
  }

  static auto Bind(const Constant* literal) {
    std::shared_ptr<const Prepared> shared;
    if (literal != nullptr) {
      absl::StatusOr<Prepared> prepared = Prepared::Prepare(literal->text);
      if (prepared.ok()) shared = std::make_shared<const Prepared>(*std::move(prepared));
    }
    return [shared](NativeCall& call, size_t index) -> Held {
      if (shared != nullptr) return {.shared = shared.get()};
      absl::StatusOr<Prepared> own =
          Prepared::Prepare(FromWord<Text>(call.arguments[index]).view());
      if (own.ok()) return {.own = *std::move(own)};
      call.status.Update(own.status());
      return {};
    };
  }
};

}  // namespace nes::native_internal
