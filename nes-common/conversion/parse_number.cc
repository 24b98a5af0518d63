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

template <typename Float>
bool ParseHexadecimal(absl::string_view text, bool negative, Float& value) {
  text.remove_prefix(2);
  if (text.empty() || (!absl::ascii_isxdigit(text[0]) && text[0] != '.')) return false;
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value, std::chars_format::hex);
  if (negative) value = -value;
  return result.ec == std::errc() && result.ptr == end;
}

template <typename Float>
bool ParseWithLibrary(Text field, Float& value) {
  absl::string_view text = absl::StripAsciiWhitespace(field.view());
  const bool negative = ConsumeSign(text);
  if (text.empty() || text[0] == '-' || text[0] == '+') return false;
  const char* end = text.data() + text.size();
  if (absl::StartsWithIgnoreCase(text, "0x")) return ParseHexadecimal(text, negative, value);
  const auto result = fast_float::from_chars(text.data(), end, value);
  // Versions of fast_float differ on whether overflow and underflow are errors.
  if (result.ec == std::errc::invalid_argument || result.ptr != end) return false;
  if (std::isinf(value) && !absl::StartsWithIgnoreCase(text, "inf")) return false;
  if (negative) value = -value;
  return true;
}

}  // namespace

bool ParseAnyInteger(Text text, bool& negative, uint64_t& magnitude) {
  absl::string_view digits = absl::StripAsciiWhitespace(text.view());
  negative = ConsumeSign(digits);
  const bool hexadecimal = absl::ConsumePrefix(&digits, "0x") || absl::ConsumePrefix(&digits, "0X");
  const char* end = digits.data() + digits.size();
  const auto result = std::from_chars(digits.data(), end, magnitude, hexadecimal ? 16 : 10);
  return result.ec == std::errc() && result.ptr == end;
}

bool ParseAnyFloat(Text text, float& value) { return ParseWithLibrary(text, value); }

bool ParseAnyFloat(Text text, double& value) { return ParseWithLibrary(text, value); }

}  // namespace nes::number_internal
