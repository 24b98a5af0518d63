// From stored JSON to values of other types. A string stands for what its characters would in a
// data file, and a number serves for an integer only if it has no fraction.
#pragma once

#include <optional>
#include <string>
#include <type_traits>

#include "absl/strings/string_view.h"

#include "nes-common/conversion/parse_value.h"
#include "nes-common/conversion/scaled_decimal.h"
#include "nes-common/data/array.h"

namespace nes {

// The characters of a JSON string, or the text of any other value. They replace what `buffer` held.
Text UnquoteJson(absl::string_view json, std::string& buffer);

// Reads what UnquoteJson gave. `Stored` and `parse` are what DispatchOnParser gives for `type`.
template <typename Stored, typename Parser>
bool ParseUnquoted(Type type, Parser parse, Text text, Stored& value) {
  if (parse(text, value)) return true;
  if constexpr (std::is_integral_v<Stored>) {
    const std::optional<ScaledDecimal> number = ParseScaledDecimal(text.view(), 0);
    if (!IsInteger(type) || !number || number->has_fraction) return false;
    const std::optional<Stored> whole = number->As<Stored>();
    value = whole.value_or(0);
    return whole.has_value();
  }
  return false;
}

// False if `json` is no array, or one of its elements does not fit.
bool AppendJsonElements(absl::string_view json, ArrayBuilder& array);

}  // namespace nes
