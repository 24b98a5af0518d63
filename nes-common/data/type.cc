#include "nes-common/data/type.h"

#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"

#include "nes-common/data/text.h"
#include "nes-common/status.h"

namespace nes {
namespace {

struct Spelling {
  absl::string_view name;
  Type type;
};

// A type's first entry is its own name.
constexpr auto kSpellings = std::to_array<Spelling>({
    {"NULL", Type::kNull},
    {"BOOLEAN", Type::kBoolean},
    {"CHAR", Type::kChar},
    {"INT8", Type::kInt8},
    {"INT16", Type::kInt16},
    {"INT32", Type::kInt32},
    {"INT64", Type::kInt64},
    {"UINT8", Type::kUInt8},
    {"UINT16", Type::kUInt16},
    {"UINT32", Type::kUInt32},
    {"UINT64", Type::kUInt64},
    {"FLOAT32", Type::kFloat32},
    {"FLOAT64", Type::kFloat64},
    {"TIMESTAMP", Type::kTimestamp},
    {"INTERVAL", Type::kInterval},
    {"VARSIZED", Type::kText},
    {"JSON", Type::kJson},
    {"BOOL", Type::kBoolean},
    {"TINYINT", Type::kInt8},
    {"SMALLINT", Type::kInt16},
    {"INT", Type::kInt32},
    {"INTEGER", Type::kInt32},
    {"BIGINT", Type::kInt64},
    {"UNSIGNED TINYINT", Type::kUInt8},
    {"UNSIGNED SMALLINT", Type::kUInt16},
    {"UNSIGNED INT", Type::kUInt32},
    {"UNSIGNED INTEGER", Type::kUInt32},
    {"UNSIGNED BIGINT", Type::kUInt64},
    {"FLOAT", Type::kFloat32},
    {"DOUBLE", Type::kFloat64},
    {"VARCHAR", Type::kText},
    {"TEXT", Type::kText},
    {"BLOB", Type::kText},
    {"STRING", Type::kText},
    {"REAL", Type::kFloat32},
});

}  // namespace

size_t WidthOf(Type type) {
  switch (IsArray(type) ? Type::kArray : type) {
    case Type::kNull:
    case Type::kBoolean:
    case Type::kChar:
    case Type::kInt8:
    case Type::kUInt8:
      return 1;
    case Type::kInt16:
    case Type::kUInt16:
      return 2;
    case Type::kInt32:
    case Type::kUInt32:
    case Type::kFloat32:
      return 4;
    case Type::kInt64:
    case Type::kUInt64:
    case Type::kFloat64:
    case Type::kTimestamp:
    case Type::kInterval:
      return 8;
    case Type::kText:
    case Type::kJson:
    case Type::kArray:
      return sizeof(Text);
  }
  NES_UNREACHABLE();
}

std::string NameOf(Type type) {
  if (IsArray(type)) return NameOf(ElementOf(type)) + "[]";
  return std::string(std::ranges::find(kSpellings, type, &Spelling::type)->name);
}

std::optional<Type> FindType(absl::string_view name) {
  const bool is_array = absl::ConsumeSuffix(&name, "[]");
  for (const Spelling& spelling : kSpellings) {
    if (!absl::EqualsIgnoreCase(spelling.name, name)) continue;
    return is_array ? ArrayOf(spelling.type) : spelling.type;
  }
  return std::nullopt;
}

std::vector<std::string> TypeNames() {
  std::vector<std::string> names;
  for (const Spelling& spelling : kSpellings) {
    if (spelling.type != Type::kNull) names.emplace_back(spelling.name);
  }
  return names;
}

}  // namespace nes
