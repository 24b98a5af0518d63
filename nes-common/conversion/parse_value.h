// From text to a value of any SQL type. Data files, casts and constants all read through this.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

#include "nes-common/conversion/parse_interval.h"
#include "nes-common/conversion/parse_number.h"
#include "nes-common/conversion/parse_timestamp.h"
#include "nes-common/data/text.h"
#include "nes-common/data/type.h"
#include "nes-common/data/type_dispatch.h"

namespace nes {

// Reads true or false in any case, 1 or 0.
bool ParseBoolean(Text text, uint8_t& value);

// Reads one byte. Blanks around it are ignored.
bool ParseCharacter(Text text, uint8_t& value);

// What text of this type looks like, for an error message: "a whole number from 0 to 255".
std::string DescribeSyntax(Type type);

// Returns `function.template operator()<Stored>(parse)`, where `bool parse(Text, Stored&)` reads a
// value of `type`. Each parser has a C++ type of its own, so that a loop can inline it.
template <typename Function>
decltype(auto) DispatchOnParser(Type type, Function&& function) {
  if (type == Type::kBoolean) return function.template operator()<uint8_t>(ParseBoolean);
  if (type == Type::kChar) return function.template operator()<uint8_t>(ParseCharacter);
  if (type == Type::kTimestamp) return function.template operator()<int64_t>(ParseTimestamp);
  if (type == Type::kInterval) return function.template operator()<int64_t>(ParseInterval);
  return DispatchOnStorage(type, [&]<typename Stored>() {
    return function.template operator()<Stored>([](Text text, Stored& value) {
      if constexpr (std::is_same_v<Stored, Text>) {
        value = text;
        return true;
      } else if constexpr (std::is_floating_point_v<Stored>) {
        return ParseFloat(text, value);
      } else {
        return ParseInteger(text, value);
      }
    });
  });
}

}  // namespace nes
