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
  kJson,       // One valid JSON value, as text.
  // A flag beside the type of an array's elements. Alone, it is the type of an empty array.
  kArray = 0x80,
};

constexpr bool IsSignedInteger(Type type) { return type >= Type::kInt8 && type <= Type::kInt64; }
constexpr bool IsUnsignedInteger(Type type) {
  return type >= Type::kUInt8 && type <= Type::kUInt64;
}
constexpr bool IsInteger(Type type) { return IsSignedInteger(type) || IsUnsignedInteger(type); }
constexpr bool IsFloat(Type type) { return type == Type::kFloat32 || type == Type::kFloat64; }
constexpr bool IsNumber(Type type) { return IsInteger(type) || IsFloat(type); }

constexpr bool IsArray(Type type) { return type >= Type::kArray; }

// REQUIRES: `element` is no array.
constexpr Type ArrayOf(Type element) {
  return static_cast<Type>(static_cast<uint8_t>(element) + static_cast<uint8_t>(Type::kArray));
}

// REQUIRES: IsArray(array).
constexpr Type ElementOf(Type array) {
  return static_cast<Type>(static_cast<uint8_t>(array) - static_cast<uint8_t>(Type::kArray));
}

// Whether a column of this type holds a Text for each row.
constexpr bool IsStoredAsText(Type type) { return type >= Type::kText; }

// The bytes that one value takes in a column.
size_t WidthOf(Type type);

// The name that SQL gives the type, such as "FLOAT64".
std::string NameOf(Type type);

// The type with this name or alias, in any case.
std::optional<Type> FindType(absl::string_view name);

// Every name and alias that a column can be declared with.
std::vector<std::string> TypeNames();

}  // namespace nes
