#include "nes-common/conversion/parse_number.h"

#include <charconv>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "fast_float/fast_float.h"

namespace nes::number_internal {
namespace {

bool ConsumeSign(absl::string_view& text) {
  if (absl::ConsumePrefix(&text, "-")) return true;
  absl::ConsumePrefix(&text, "+");
  return false;
}

bool ConsumeHexadecimalPrefix(absl::string_view& text) {
  return absl::ConsumePrefix(&text, "0x") || absl::ConsumePrefix(&text, "0X");
}

// Reads what follows the 0x of a float such as 0x1.8p3.
template <typename Float>
bool ParseHexadecimal(absl::string_view digits, Float& value) {
  if (digits.empty() || (!absl::ascii_isxdigit(digits[0]) && digits[0] != '.')) return false;
  const char* end = digits.data() + digits.size();
  const auto result = std::from_chars(digits.data(), end, value, std::chars_format::hex);
  return result.ec == std::errc() && result.ptr == end;
}

template <typename Float>
bool ParseDecimal(absl::string_view text, Float& value) {
  if (text.empty() || text[0] == '-' || text[0] == '+') return false;
  const char* end = text.data() + text.size();
  const auto result = fast_float::from_chars(text.data(), end, value);
  // Versions of fast_float differ on whether overflow and underflow are errors.
  if (result.ec == std::errc::invalid_argument || result.ptr != end) return false;
  return !std::isinf(value) || absl::StartsWithIgnoreCase(text, "inf");
}

template <typename Float>
bool ParseWithLibrary(Text field, Float& value) {
  absl::string_view text = absl::StripAsciiWhitespace(field.view());
  const bool negative = ConsumeSign(text);
  const bool valid =
      ConsumeHexadecimalPrefix(text) ? ParseHexadecimal(text, value) : ParseDecimal(text, value);
  if (valid && negative) value = -value;
  return valid;
}

}  // namespace

bool ParseAnyInteger(Text text, bool& negative, uint64_t& magnitude) {
  absl::string_view digits = absl::StripAsciiWhitespace(text.view());
  negative = ConsumeSign(digits);
  const bool hexadecimal = ConsumeHexadecimalPrefix(digits);
  const char* end = digits.data() + digits.size();
  const auto result = std::from_chars(digits.data(), end, magnitude, hexadecimal ? 16 : 10);
  return result.ec == std::errc() && result.ptr == end;
}

bool ParseAnyFloat(Text text, float& value) { return ParseWithLibrary(text, value); }

bool ParseAnyFloat(Text text, double& value) { return ParseWithLibrary(text, value); }

}  // namespace nes::number_internal
