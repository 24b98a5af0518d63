#include "nes-common/conversion/parse_value.h"

#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace nes {

bool ParseBoolean(Text text, uint8_t& value) {
  // The usual spellings take no branch on the value.
  const uint64_t start = LoadWord(text.data);
  const auto is = [&](absl::string_view word) {
    uint64_t letters = 0;
    word.copy(reinterpret_cast<char*>(&letters), word.size());
    return ((text.size ^ word.size()) | ((start ^ letters) << (64 - (8 * word.size())))) == 0 ? 1
                                                                                              : 0;
  };
  value = is("true") + is("1");
  if (value + is("false") + is("0") == 1) return true;

  const absl::string_view word = absl::StripAsciiWhitespace(text.view());
  value = word == "1" || absl::EqualsIgnoreCase(word, "true") ? 1 : 0;
  return value == 1 || word == "0" || absl::EqualsIgnoreCase(word, "false");
}

bool ParseCharacter(Text text, uint8_t& value) {
  const absl::string_view character =
      text.size == 1 ? text.view() : absl::StripAsciiWhitespace(text.view());
  if (character.size() != 1) return false;
  value = static_cast<uint8_t>(character[0]);
  return true;
}

std::string DescribeSyntax(Type type) {
  if (type == Type::kBoolean) return "true, false, 1 or 0";
  if (type == Type::kChar) return "a single byte";
  if (type == Type::kTimestamp) return "a date and time such as 2026-03-01 10:00:00";
  if (type == Type::kJson)
    return R"(valid JSON, such as {"id": 1} or "on", nested at most 128 deep)";
  if (IsArray(type)) {
    return absl::StrCat("a JSON array in which each element is null or ",
                        DescribeSyntax(ElementOf(type)));
  }
  if (type == Type::kInterval) {
    return "a length of time such as 5 MIN or 01:30:00, in units from US to WEEK";
  }
  return DispatchOnStorage(type, []<typename Stored>() -> std::string {
    if constexpr (std::is_integral_v<Stored>) {
      return absl::StrCat("a whole number from ", +std::numeric_limits<Stored>::min(), " to ",
                          +std::numeric_limits<Stored>::max());
    } else {
      return std::is_floating_point_v<Stored> ? "a number such as 12.5" : "text";
    }
  });
}

}  // namespace nes
