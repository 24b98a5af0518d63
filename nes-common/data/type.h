// The types of SQL values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace nes {

enum class Type : uint8_t {
  kNull,  // Of a bare NULL, which converts to any other type.
  kBoolean,
  kChar,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUInt8,
  kUInt16,
  kUInt32,
  kUInt64,
  kFloat32,
  kFloat64,
  kTimestamp,  // Microseconds since 1970, UTC.
  kInterval,   // Microseconds.
  kText,       // VARSIZED: any bytes.
};

constexpr bool IsSignedInteger(Type type) { return type >= Type::kInt8 && type <= Type::kInt64; }
constexpr bool IsUnsignedInteger(Type type) {
  return type >= Type::kUInt8 && type <= Type::kUInt64;
}
constexpr bool IsInteger(Type type) { return IsSignedInteger(type) || IsUnsignedInteger(type); }
constexpr bool IsFloat(Type type) { return type == Type::kFloat32 || type == Type::kFloat64; }
constexpr bool IsNumber(Type type) { return IsInteger(type) || IsFloat(type); }

// The bytes that one value takes in a column.
size_t WidthOf(Type type);

// The name that SQL gives the type, such as "FLOAT64".
std::string NameOf(Type type);

// The type with this name or alias, in any case.
std::optional<Type> FindType(absl::string_view name);

// Every name and alias that a column can be declared with.
std::vector<std::string> TypeNames();

}  // namespace nes
