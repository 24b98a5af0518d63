// Between bytes or numbers, and the texts that stand for them.
#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"

#include "nes-common/conversion/utf8.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-functions/native/native_function.h"

namespace nes {
namespace {

std::string ToBase64(absl::string_view bytes) { return absl::Base64Escape(bytes); }

absl::StatusOr<std::string> FromBase64(absl::string_view text) {
  if (std::string bytes; absl::Base64Unescape(text, &bytes)) return bytes;
  return InvalidInput(
      "%s is not base64, which consists of letters, digits, + and /, and ends with "
      "up to two =. TRY_FROM_BASE64 gives NULL for such a text.",
      Excerpt(text));
}

std::optional<std::string> TryFromBase64(absl::string_view text) {
  if (std::string bytes; absl::Base64Unescape(text, &bytes)) return bytes;
  return std::nullopt;
}

std::string BytesToHex(absl::string_view bytes) {
  return absl::AsciiStrToUpper(absl::BytesToHexString(bytes));
}

std::string IntegerToHex(int64_t bits) {
  return absl::StrFormat("%X", static_cast<uint64_t>(bits));
}

std::optional<Signature> ResolveHex(CallTypes types) {
  const bool is_integer = AreIntegers(types.arguments);
  if (!is_integer && !IsTextual(types.arguments[0])) return std::nullopt;
  return Signature{.parameters = {is_integer ? Type::kInt64 : Type::kText}, .result = Type::kText};
}

Value EmitHex(ExpressionBuilder& builder, Arguments& arguments) {
  if (arguments[0].type == Type::kText) return CallNative<BytesToHex>(builder, {arguments[0]});
  return CallNative<IntegerToHex>(builder, {arguments[0]});
}

absl::StatusOr<std::string> FromHex(absl::string_view text) {
  if (text.size() % 2 == 0 && std::ranges::all_of(text, absl::ascii_isxdigit)) {
    return absl::HexStringToBytes(text);
  }
  return InvalidInput("%s is not a series of bytes in hexadecimal. Give two digits for each byte.",
                      Excerpt(text));
}

int64_t FirstCodePoint(absl::string_view text) {
  if (text.empty()) return 0;
  return DecodeCharacter(text.substr(0, std::max<size_t>(CharacterLength(text), 1)));
}

absl::StatusOr<std::string> FromCodePoint(int64_t code_point) {
  const bool is_surrogate = code_point >= 0xD800 && code_point <= 0xDFFF;
  if (code_point < 0 || code_point > 0x10FFFF || is_surrogate) {
    return InvalidInput("No character has the number %d. Give a Unicode code point.", code_point);
  }
  std::string character;
  AppendCharacter(static_cast<char32_t>(code_point), character);
  return character;
}

const ScalarRegistration kToBase64(Native<ToBase64>({
    .name = "TO_BASE64",
    .takes = "one text",
    .summary = "The bytes in standard base64, with padding.",
    .example = {.sql = "TO_BASE64('on')", .yields = "b24="},
}));

const ScalarRegistration kFromBase64(Native<FromBase64>({
    .name = "FROM_BASE64",
    .takes = "one text",
    .summary = "The bytes that a text in base64 stands for. Other text fails the query.",
    .example = {.sql = "FROM_BASE64('b24=')", .yields = "on"},
}));

const ScalarRegistration kTryFromBase64(Native<TryFromBase64>({
    .name = "TRY_FROM_BASE64",
    .takes = "one text",
    .summary = "The same, but NULL for other text.",
    .example = {.sql = "TRY_FROM_BASE64('?') IS NULL", .yields = "true"},
}));

const ScalarRegistration kHex({
    .name = "HEX",
    .aliases = {"TO_HEX"},
    .resolve = ResolveHex,
    .takes = "one text or integer",
    .summary = "An integer, or the bytes of a text, in hexadecimal.",
    .example = {.sql = "HEX(255)", .yields = "FF"},
    .emit = EmitHex,
});

const ScalarRegistration kFromHex(Native<FromHex>({
    .name = "UNHEX",
    .aliases = {"FROM_HEX"},
    .takes = "one text",
    .summary = "The bytes that pairs of hexadecimal digits stand for. Other text fails the query.",
    .example = {.sql = "UNHEX('6F6E')", .yields = "on"},
}));

const ScalarRegistration kCodePoint(Native<FirstCodePoint>({
    .name = "ASCII",
    .takes = "one text",
    .summary = "The Unicode code point of the first character, or 0 for an empty text.",
    .example = {.sql = "ASCII('A')", .yields = "65"},
}));

const ScalarRegistration kFromCodePoint(Native<FromCodePoint>({
    .name = "CHR",
    .takes = "one integer",
    .summary = "The character with this Unicode code point. `CHR(9)` is a tab.",
    .example = {.sql = "CHR(65)", .yields = "A"},
}));

}  // namespace
}  // namespace nes
