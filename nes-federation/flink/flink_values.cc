#include "nes-federation/flink/flink_values.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "simdjson.h"

#include "nes-common/status.h"

namespace nes::flink {
namespace {

bool IsBigint(Type type) {
  return IsInteger(type) || type == Type::kTimestamp || type == Type::kInterval;
}

bool IsUsable(const std::string& name) {
  const auto is_plain = [](char character) {
    return absl::ascii_isalnum(character) || character == '_';
  };
  return !name.empty() && std::ranges::all_of(name, is_plain) &&
         !absl::StartsWithIgnoreCase(name, "nes_") && !absl::StartsWithIgnoreCase(name, "window_");
}

absl::StatusOr<std::string> WriteValue(const Constant& value) {
  if (value.is_null) return "NULL";
  if (value.type == Type::kBoolean) return value.bits != 0 ? "TRUE" : "FALSE";
  const auto integer = static_cast<int64_t>(value.bits);
  if (IsBigint(value.type) && (integer >= 0 || value.type != Type::kUInt64))
    return absl::StrCat(integer);
  if (IsFloat(value.type) && std::isfinite(value.AsDouble()))
    return absl::StrFormat("%.16E", value.AsDouble());
  if (value.type == Type::kText && simdjson::validate_utf8(value.text) &&
      std::ranges::none_of(value.text, absl::ascii_iscntrl))
    return QuoteText(value.text);
  return InvalidInput("Flink's SQL cannot write the constant %s.", value.ToString());
}

bool KeepsEveryValue(Type from, Type to) {
  if (!IsInteger(from) || !IsInteger(to)) return false;
  return WidthOf(to) > WidthOf(from) && (IsUnsignedInteger(from) || IsSignedInteger(to));
}

// Flink orders text by other rules, and rounds an integer that it compares with a float.
bool ComparesAlike(const std::string& name, Type left, Type right) {
  if (IsBigint(left) && IsBigint(right)) return IsInteger(left) ? IsInteger(right) : left == right;
  return left == right && (IsFloat(left) || name == "=" || name == "<>");
}

// Narrower integers would wrap elsewhere, and a division by zero would not fail.
bool IsInfixAlike(const Expression& call) {
  const std::string& name = call.function().name;
  const std::vector<Expression>& arguments = call.arguments();
  if (name == "AND" || name == "OR") return true;
  if (arguments.size() != 2) return false;
  if (name == "=" || name == "<>" || name == "<" || name == "<=" || name == ">" || name == ">=")
    return ComparesAlike(name, arguments[0].type(), arguments[1].type());
  const Type type = call.type();
  if (arguments[0].type() != type || arguments[1].type() != type) return false;
  if (name == "+" || name == "-" || name == "*")
    return type == Type::kInt64 || type == Type::kFloat64;
  return name == "/" && type == Type::kFloat64 &&
         arguments[1].kind() == Expression::Kind::kLiteral && arguments[1].value().AsDouble() != 0;
}

absl::StatusOr<std::string> WriteCall(const Expression& call,
                                      const std::vector<std::string>& arguments) {
  const std::string& name = call.function().name;
  if (IsInfixAlike(call)) return absl::StrCat("(", absl::StrJoin(arguments, " " + name + " "), ")");
  if (name == "NOT") return absl::StrCat("(NOT ", arguments[0], ")");
  if (name == "ISNULL") return absl::StrCat("(", arguments[0], " IS NULL)");
  if (name == "COALESCE") return absl::StrCat("COALESCE(", absl::StrJoin(arguments, ", "), ")");
  if (name == "CAST") {
    const Type from = call.arguments()[0].type();
    if (KeepsEveryValue(from, call.type())) return arguments[0];
    if (IsNumber(from) && call.type() == Type::kFloat64)
      return absl::StrCat("CAST(", arguments[0], " AS DOUBLE)");
  }
  return InvalidInput("Flink is not known to compute `%s` of these types as we do.", name);
}

}  // namespace

std::vector<std::string> NameColumns(const Schema& schema) {
  UniqueNames unique;
  std::vector<std::string> names;
  names.reserve(schema.size());
  for (const Column& column : schema) {
    const std::string& own = column.name.spelling;
    names.push_back(unique.Claim({IsUsable(own) ? own : "value"}).spelling);
  }
  return names;
}

std::vector<std::string> QuoteColumns(const Schema& schema) {
  std::vector<std::string> names = NameColumns(schema);
  for (std::string& name : names) name = absl::StrCat("`", name, "`");
  return names;
}

std::string QuoteText(absl::string_view text) {
  return absl::StrCat("'", absl::StrReplaceAll(text, {{"'", "''"}}), "'");
}

absl::StatusOr<std::string> TranslateType(Type type) {
  if (IsBigint(type)) return "BIGINT";
  if (IsFloat(type)) return type == Type::kFloat32 ? "FLOAT" : "DOUBLE";
  if (type == Type::kBoolean) return "BOOLEAN";
  if (type == Type::kText) return "STRING";
  return InvalidInput("Flink is given no values of the type %s.", NameOf(type));
}

absl::StatusOr<std::string> Translate(const Expression& expression,
                                      absl::Span<const std::string> columns) {
  NES_ASSIGN_OR_RETURN(const std::string type, TranslateType(expression.type()));
  if (expression.kind() == Expression::Kind::kColumn) return columns[expression.column()];
  if (expression.kind() == Expression::Kind::kLiteral) {
    NES_ASSIGN_OR_RETURN(const std::string value, WriteValue(expression.value()));
    return absl::StrCat("CAST(", value, " AS ", type, ")");
  }
  std::vector<std::string> arguments;
  for (const Expression& argument : expression.arguments()) {
    NES_ASSIGN_OR_RETURN(arguments.emplace_back(), Translate(argument, columns));
  }
  return WriteCall(expression, arguments);
}

}  // namespace nes::flink
