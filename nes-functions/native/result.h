// The C++ types that a native function can return. native_function.h lists them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"

#include "nes-functions/native/native_call.h"

namespace nes::native_internal {

// A Result<T> gives the SQL type for T, and puts a value of it into a call.
template <typename Returned>
struct Result;

template <Type SqlType>
struct PlainResult {
  static constexpr Type kType = SqlType;
  static constexpr bool kMayBeNull = false;

  static void Put(NativeCall& call, auto value) { call.result = ToWord(value); }
};

template <>
struct Result<bool> : PlainResult<Type::kBoolean> {};

template <>
struct Result<int64_t> : PlainResult<Type::kInt64> {};

template <>
struct Result<uint64_t> : PlainResult<Type::kUInt64> {};

template <>
struct Result<double> : PlainResult<Type::kFloat64> {};

template <>
struct Result<absl::Time> : PlainResult<Type::kTimestamp> {
  static void Put(NativeCall& call, absl::Time time) {
    call.result = ToWord(absl::ToUnixMicros(time));
  }
};

template <>
struct Result<absl::string_view> : PlainResult<Type::kText> {
  static void Put(NativeCall& call, absl::string_view part) {
    call.result = ToWord(part.empty() ? Text() : Text{.data = part.data(), .size = part.size()});
  }
};

template <>
struct Result<std::string> : PlainResult<Type::kText> {
  static void Put(NativeCall& call, const std::string& text) { call.ReturnCopyOf(text); }
};

template <typename Returned>
struct Result<std::optional<Returned>> : Result<Returned> {
  static constexpr bool kMayBeNull = true;

  static void Put(NativeCall& call, const std::optional<Returned>& value) {
    call.is_null = !value;
    if (value) Result<Returned>::Put(call, *value);
  }
};

template <typename Returned>
struct Result<absl::StatusOr<Returned>> : Result<Returned> {
  static void Put(NativeCall& call, const absl::StatusOr<Returned>& value) {
    if (value.ok()) return Result<Returned>::Put(call, *value);
    call.status = value.status();
  }
};

}  // namespace nes::native_internal
