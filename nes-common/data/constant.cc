#include "nes-common/data/constant.h"

#include <bit>
#include <type_traits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

#include "nes-common/conversion/parse_nested.h"
#include "nes-common/conversion/parse_value.h"
#include "nes-common/conversion/printing/print_value.h"
#include "nes-common/conversion/utf8.h"
#include "nes-common/data/arena.h"

namespace nes {
namespace {

std::string Quote(absl::string_view text) {
  return absl::StrCat("'", Printable(absl::StrReplaceAll(text, {{"'", "''"}})), "'");
}

std::string PrintNested(const Constant& value) {
  Text stored{.data = value.text.data(), .size = value.text.size()};
  std::string printed;
  PrinterFor(value.type)({.values = &stored}, 0, printed);
  return absl::StrCat(Quote(printed), "::", NameOf(value.type));
}

}  // namespace

Constant Constant::Integer(Type type, int64_t value) {
  return {.type = type, .bits = static_cast<uint64_t>(value)};
}

Constant Constant::Float(Type type, double value) {
  if (type == Type::kFloat32) value = static_cast<float>(value);
  return {.type = type, .bits = std::bit_cast<uint64_t>(value)};
}

Constant Constant::OfText(std::string text) {
  return {.type = Type::kText, .text = std::move(text)};
}

std::optional<Constant> Constant::Parse(Type type, absl::string_view text) {
  Arena arena;
  const Text padded = arena.Copy(text);
  if (type == Type::kJson || IsArray(type)) {
    Text value;
    if (!ParseNested(type, padded, arena, value)) return std::nullopt;
    return Constant{.type = type, .text = std::string(value.view())};
  }
  return DispatchOnParser(type, [&]<typename Stored>(auto parse) -> std::optional<Constant> {
    Stored value{};
    if (!parse(padded, value)) return std::nullopt;
    if constexpr (std::is_same_v<Stored, Text>) {
      return OfText(std::string(value.view()));
    } else if constexpr (std::is_floating_point_v<Stored>) {
      return Float(type, value);
    } else {
      return Integer(type, static_cast<int64_t>(value));
    }
  });
}

double Constant::AsDouble() const { return std::bit_cast<double>(bits); }

std::string Constant::ToString() const {
  if (is_null) return "NULL";
  if (IsUnsignedInteger(type)) return absl::StrCat(bits);
  if (type == Type::kJson || IsArray(type)) return PrintNested(*this);
  std::string printed;
  switch (type) {
    case Type::kBoolean:
      return bits != 0 ? "TRUE" : "FALSE";
    case Type::kChar:
      return Quote(std::string(1, static_cast<char>(bits)));
    case Type::kText:
      return Quote(text);
    case Type::kFloat32:
      AppendFloat(static_cast<float>(AsDouble()), printed);
      return printed;
    case Type::kFloat64:
      AppendFloat(AsDouble(), printed);
      return printed;
    case Type::kTimestamp:
      AppendTimestamp(static_cast<int64_t>(bits), printed);
      return absl::StrCat("TIMESTAMP '", printed, "'");
    case Type::kInterval:
      AppendInterval(static_cast<int64_t>(bits), printed);
      return absl::StrCat("INTERVAL '", printed, "'");
    default:
      return absl::StrCat(static_cast<int64_t>(bits));
  }
}

}  // namespace nes
