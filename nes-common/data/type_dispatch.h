// From a SQL type to the C++ type that stores it.
#pragma once

#include <bit>
#include <cstdint>

#include "nes-common/data/text.h"
#include "nes-common/data/type.h"
#include "nes-common/status.h"

namespace nes {

static_assert(std::endian::native == std::endian::little,
              "Word-wise parsing and the batch encoding assume a little-endian CPU.");

// Returns `function.template operator()<Stored>()`, where columns of `type` are arrays of Stored.
template <typename Function>
decltype(auto) DispatchOnStorage(Type type, Function&& function) {
  switch (IsArray(type) ? Type::kArray : type) {
    case Type::kNull:
    case Type::kBoolean:
    case Type::kChar:
    case Type::kUInt8:
      return function.template operator()<uint8_t>();
    case Type::kUInt16:
      return function.template operator()<uint16_t>();
    case Type::kUInt32:
      return function.template operator()<uint32_t>();
    case Type::kUInt64:
      return function.template operator()<uint64_t>();
    case Type::kInt8:
      return function.template operator()<int8_t>();
    case Type::kInt16:
      return function.template operator()<int16_t>();
    case Type::kInt32:
      return function.template operator()<int32_t>();
    case Type::kInt64:
    case Type::kTimestamp:
    case Type::kInterval:
      return function.template operator()<int64_t>();
    case Type::kFloat32:
      return function.template operator()<float>();
    case Type::kFloat64:
      return function.template operator()<double>();
    case Type::kText:
    case Type::kJson:
    case Type::kArray:
      return function.template operator()<Text>();
  }
  NES_UNREACHABLE();
}

}  // namespace nes
