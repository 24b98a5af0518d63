#include "nes-connectors/text/values/local_number.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace nes {
namespace {

constexpr absl::string_view kMinusSign = "\u2212";

// The separator of thousands that `text` begins with, or nothing.
absl::string_view SeparatorAt(absl::string_view text, char decimal_mark) {
  constexpr auto kSeparators = std::to_array<absl::string_view>(
      {",", ".", " ", "'", "\u00A0", "\u202F", "\u2009", "\u2019"});
  if (text.empty() || text[0] == decimal_mark) return {};
  const auto* found = std::ranges::find_if(
      kSeparators, [&](absl::string_view one) { return absl::StartsWith(text, one); });
  return found == kSeparators.end() ? absl::string_view() : *found;
}

bool IsAllDigits(absl::string_view text) {
  return !text.empty() && std::ranges::all_of(text, absl::ascii_isdigit);
}

absl::string_view WithoutSign(absl::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  return absl::StartsWith(text, "+") ? text.substr(1) : absl::StripPrefix(text, "-");
}

bool IsIpAddress(absl::string_view text) {
  if (std::ranges::count(text, '.') != 3) return false;
  const std::vector<absl::string_view> parts = absl::StrSplit(text, '.');
  return std::ranges::all_of(parts, [](absl::string_view part) {
    uint32_t number = 0;
    return absl::SimpleAtoi(part, &number) && number <= UINT8_MAX;
  });
}

}  // namespace

size_t PlainNumber::TakeDigits(absl::string_view& text) {
  size_t count = 0;
  for (; count < text.size() && absl::ascii_isdigit(text[count]); ++count)
    bytes_[size_++] = text[count];
  text.remove_prefix(count);
  return count;
}

// In India, only the last group has three digits: 12,34,567.
bool PlainNumber::TakeWholePart(absl::string_view& text, char decimal_mark) {
  const bool begins_with_zero = absl::StartsWith(text, "0");
  size_t group = TakeDigits(text);
  const absl::string_view separator = SeparatorAt(text, decimal_mark);
  if (separator.empty()) return true;
  if (group == 0 || group > 3 || begins_with_zero) return false;
  while (absl::ConsumePrefix(&text, separator)) {
    group = TakeDigits(text);
    if (group != 3 && (group != 2 || separator != ",")) return false;
  }
  return group == 3;
}

std::optional<PlainNumber> PlainNumber::Read(absl::string_view text, char decimal_mark) {
  text = absl::StripAsciiWhitespace(text);
  if (text.size() > kLongest) return std::nullopt;
  PlainNumber number;
  if (absl::ConsumePrefix(&text, "-") || absl::ConsumePrefix(&text, kMinusSign)) {
    number.bytes_[number.size_++] = '-';
  } else {
    absl::ConsumePrefix(&text, "+");
  }
  const size_t sign_size = number.size_;
  if (!number.TakeWholePart(text, decimal_mark)) return std::nullopt;
  bool has_digits = number.size_ > sign_size;
  if (absl::ConsumePrefix(&text, {&decimal_mark, 1})) {
    number.bytes_[number.size_++] = '.';
    has_digits = number.TakeDigits(text) > 0 || has_digits;
  }
  if (absl::ConsumePrefix(&text, "e") || absl::ConsumePrefix(&text, "E")) {
    number.bytes_[number.size_++] = 'e';
    if (absl::StartsWith(text, "-") || absl::StartsWith(text, "+")) {
      number.bytes_[number.size_++] = text[0];
      text.remove_prefix(1);
    }
    if (number.TakeDigits(text) == 0) return std::nullopt;
  }
  return has_digits && text.empty() ? std::optional(number) : std::nullopt;
}

MarkEvidence WeighNumber(absl::string_view text) {
  const std::optional<PlainNumber> by_point = PlainNumber::Read(text, '.');
  const std::optional<PlainNumber> by_comma = PlainNumber::Read(text, ',');
  if (!by_point) return by_comma ? MarkEvidence::kComma : MarkEvidence::kNoNumber;
  if (!by_comma) return MarkEvidence::kPoint;
  return by_point->text().view() == by_comma->text().view() ? MarkEvidence::kNone
                                                            : MarkEvidence::kAmbiguous;
}

bool LooksLikeIdentifier(absl::string_view text) {
  constexpr size_t kShortestTelephoneNumber = 9;
  const absl::string_view digits = WithoutSign(text);
  if (digits.size() < 2) return false;
  // Decimal libraries print zero as 0E-8.
  if (absl::StartsWithIgnoreCase(digits, "0e-") || absl::StartsWithIgnoreCase(digits, "0e+"))
    return false;
  if (digits[0] == '0')
    return digits.find_first_of(".,") == absl::string_view::npos ||
           absl::ascii_tolower(digits[1]) == 'x';
  const bool has_plus = absl::StartsWith(absl::StripLeadingAsciiWhitespace(text), "+");
  return (has_plus && digits.size() >= kShortestTelephoneNumber && IsAllDigits(digits)) ||
         IsIpAddress(digits);
}

bool IsTooLongForFloat(absl::string_view text) {
  const absl::string_view digits = WithoutSign(text);
  if (digits.size() <= std::numeric_limits<double>::digits10 || !IsAllDigits(digits)) return false;
  uint64_t number = 0;
  if (!absl::SimpleAtoi(digits, &number)) return true;
  return number != 0 &&
         std::bit_width(number >> std::countr_zero(number)) > std::numeric_limits<double>::digits;
}

}  // namespace nes
