#include "nes-functions/text/letter_case.h"

#include <algorithm>
#include <clocale>
#include <cwctype>

#include "absl/strings/ascii.h"

#include "nes-common/conversion/utf8.h"
#include "nes-functions/native/native_function.h"

namespace nes {
namespace {

absl::StatusOr<std::string> MapCharacters(absl::string_view text, wint_t (*map)(wint_t, locale_t)) {
  static auto* const unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (unicode == nullptr) {
    return absl::FailedPreconditionError(
        "Changing the case of letters beyond ASCII needs the locale C.UTF-8. Install libc-bin.");
  }
  std::string result;
  while (!text.empty()) {
    const size_t size = CharacterLength(text);
    if (size == 0) {
      result += text[0];
    } else {
      AppendCharacter(map(DecodeCharacter(text.substr(0, size)), unicode), result);
    }
    text.remove_prefix(std::max<size_t>(size, 1));
  }
  return result;
}

absl::StatusOr<std::string> UpperCase(absl::string_view text) {
  if (std::ranges::all_of(text, absl::ascii_isascii)) return absl::AsciiStrToUpper(text);
  return MapCharacters(text, towupper_l);
}

const ScalarRegistration kLower(Native<LowerCase>({
    .name = "LOWER",
    .takes = "one text",
    .summary = "In lower case.",
    .example = {.sql = "LOWER('MÜNCHEN')", .yields = "münchen"},
}));

const ScalarRegistration kUpper(Native<UpperCase>({
    .name = "UPPER",
    .takes = "one text",
    .summary = "In upper case.",
    .example = {.sql = "UPPER('München')", .yields = "MÜNCHEN"},
}));

}  // namespace

absl::StatusOr<std::string> LowerCase(absl::string_view text) {
  if (std::ranges::all_of(text, absl::ascii_isascii)) return absl::AsciiStrToLower(text);
  return MapCharacters(text, towlower_l);
}

}  // namespace nes
