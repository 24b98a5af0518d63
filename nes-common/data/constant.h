#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"

#include "nes-common/data/type.h"

namespace nes {

// One value of a SQL type, as a plan holds it.
struct Constant {
  Type type = Type::kNull;
  bool is_null = false;
  uint64_t bits = 0;  // An integer in two's complement, or either kind of float as a double.
  std::string text;

  static Constant Null(Type type) { return {.type = type, .is_null = true}; }
  static Constant Boolean(bool value) { return {.type = Type::kBoolean, .bits = value ? 1U : 0U}; }
  static Constant Integer(Type type, int64_t value);
  static Constant Float(Type type, double value);
  static Constant OfText(std::string text);

  // Reads `text` as a data file's field would be read. Empty if it is no value of `type`.
  static std::optional<Constant> Parse(Type type, absl::string_view text);

  double AsDouble() const;

  // As a SQL literal.
  std::string ToString() const;

  bool operator==(const Constant&) const = default;
};

}  // namespace nes
