#include "nes-common/json/compose.h"

#include <cmath>

#include "nes-common/conversion/utf8.h"

namespace nes::json {

std::string String(absl::string_view text) {
  std::string quoted;
  AppendJsonString(text, quoted);
  return quoted;
}

std::string StringOrNull(absl::string_view text) { return text.empty() ? kNull : String(text); }

std::string Boolean(bool value) { return value ? "true" : "false"; }

std::string Count(uint64_t number, bool is_known) {
  return is_known ? absl::StrCat(number) : kNull;
}

std::string Measure(double number, bool is_known) {
  return is_known && std::isfinite(number) ? absl::StrCat(number) : kNull;
}

std::string Object(std::initializer_list<std::pair<const char*, std::string>> members) {
  const auto append = [](std::string* text, const auto& member) {
    absl::StrAppend(text, "\"", member.first, "\": ", member.second);
  };
  return absl::StrCat("{", absl::StrJoin(members, ", ", append), "}");
}

}  // namespace nes::json
