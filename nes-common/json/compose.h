// Builds small JSON documents from the inside out. Each function gives the text of one value.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"

namespace nes::json {

inline constexpr const char* kNull = "null";

std::string String(absl::string_view text);
std::string StringOrNull(absl::string_view text);  // Null if it is empty.
std::string Boolean(bool value);
std::string Count(uint64_t number, bool is_known = true);
std::string Measure(double number, bool is_known = true);  // Null unless it is finite.

// Takes each member's name, which needs no escaping, and its JSON.
std::string Object(std::initializer_list<std::pair<const char*, std::string>> members);

template <typename Elements, typename Convert>
std::string Array(const Elements& elements, Convert convert) {
  const auto append = [&](std::string* text, const auto& element) {
    *text += convert(element);
  };
  return absl::StrCat("[", absl::StrJoin(elements, ", ", append), "]");
}

}  // namespace nes::json
