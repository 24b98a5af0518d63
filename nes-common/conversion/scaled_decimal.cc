#include "nes-common/conversion/scaled_decimal.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"

namespace nes {
namespace {

absl::string_view ConsumeDigits(absl::string_view& text) {
  const size_t count = std::ranges::find_if_not(text, absl::ascii_isdigit) - text.begin();
  const absl::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

// False on overflow.
bool AppendDigit(unsigned digit, uint64_t& number) {
  return !__builtin_mul_overflow(number, 10U, &number) &&
         !__builtin_add_overflow(number, digit, &number);
}

}  // namespace

std::optional<ScaledDecimal> ParseScaledDecimal(absl::string_view text, int scale) {
  text = absl::StripAsciiWhitespace(text);
  ScaledDecimal number{.is_negative = absl::ConsumePrefix(&text, "-")};
  if (!number.is_negative) absl::ConsumePrefix(&text, "+");
  const absl::string_view whole = ConsumeDigits(text);
  const absl::string_view fraction = absl::ConsumePrefix(&text, ".") ? ConsumeDigits(text) : "";
  if (whole.empty()) return std::nullopt;
  int exponent = 0;
  if (!text.empty()) {
    // SimpleAtoi would pass over a blank.
    const bool is_exponent =
        text.size() > 1 && absl::ascii_tolower(text[0]) == 'e' && !absl::ascii_isspace(text[1]);
    if (!is_exponent || !absl::SimpleAtoi(text.substr(1), &exponent)) return std::nullopt;
  }

  int64_t before_point = static_cast<int64_t>(whole.size()) + exponent + scale;
  for (const absl::string_view digits : {whole, fraction}) {
    for (const char digit : digits) {
      if (before_point-- <= 0) {
        number.has_fraction = number.has_fraction || digit != '0';
      } else if (!AppendDigit(digit - '0', number.magnitude)) {
        return std::nullopt;
      }
    }
  }
  for (; before_point > 0 && number.magnitude != 0; --before_point) {
    if (!AppendDigit(0, number.magnitude)) return std::nullopt;
  }
  return number;
}

}  // namespace nes
