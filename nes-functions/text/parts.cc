// The functions that give a part of a text. Positions count UTF-8 characters, from 1.
#include <algorithm>
#include <cstdint>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"

#include "nes-common/conversion/utf8.h"
#include "nes-functions/native/native_function.h"

namespace nes {
namespace {

// Longer than any text, and short enough for sums not to overflow.
constexpr int64_t kFar = int64_t{1} << 60;

int64_t LengthOf(absl::string_view text) { return static_cast<int64_t>(CountCharacters(text)); }

// The characters [begin, end), counted from 0, as far as they exist.
absl::string_view Between(absl::string_view text, int64_t begin, int64_t end) {
  begin = std::max<int64_t>(begin, 0);
  if (end <= begin) return "";
  text.remove_prefix(SizeOfCharacters(text, begin));
  return end >= kFar ? text : text.substr(0, SizeOfCharacters(text, end - begin));
}

absl::string_view Substring(absl::string_view text, int64_t start, int64_t length) {
  start = std::clamp(start, -kFar, kFar);
  const int64_t from = start < 0 ? LengthOf(text) + start : start - 1;
  const int64_t to = from + std::clamp(length, -2 * kFar, 2 * kFar);
  return Between(text, std::min(from, to), std::max(from, to));
}

absl::string_view Left(absl::string_view text, int64_t count) {
  return Between(text, 0, count < 0 ? LengthOf(text) + count : count);
}

absl::string_view Right(absl::string_view text, int64_t count) {
  return Between(text, count < 0 ? -std::max(count, -kFar) : LengthOf(text) - count, kFar);
}

absl::string_view SplitPart(absl::string_view text, absl::string_view separator, int64_t number) {
  if (separator.empty()) return number == 0 ? "" : Substring(text, number, 1);
  const auto parts = absl::StrSplit(text, separator);
  if (number < 0) number += std::distance(parts.begin(), parts.end()) + 1;
  for (const absl::string_view part : parts) {
    if (number <= 1) return number == 1 ? part : "";
    --number;
  }
  return "";
}

// The size of the one of `characters` with which `text` has `has_end`, or zero.
size_t MatchOneOf(absl::string_view text, absl::string_view characters,
                  bool (*has_end)(absl::string_view, absl::string_view)) {
  while (!characters.empty()) {
    const size_t size = SizeOfCharacters(characters, 1);
    if (has_end(text, characters.substr(0, size))) return size;
    characters.remove_prefix(size);
  }
  return 0;
}

absl::string_view TrimLeft(absl::string_view text, absl::string_view characters) {
  while (const size_t size = MatchOneOf(text, characters, absl::StartsWith)) {
    text.remove_prefix(size);
  }
  return text;
}

absl::string_view TrimRight(absl::string_view text, absl::string_view characters) {
  while (const size_t size = MatchOneOf(text, characters, absl::EndsWith)) text.remove_suffix(size);
  return text;
}

absl::string_view Trim(absl::string_view text, absl::string_view characters) {
  return TrimRight(TrimLeft(text, characters), characters);
}

const ScalarRegistration kSubstring(Native<Substring>({
    .name = "SUBSTRING",
    .aliases = {"SUBSTR"},
    .defaults = {Constant::Integer(Type::kInt64, INT64_MAX)},
    .takes = "a text, a position and perhaps a length",
    .summary = "The characters from a position on, counted from 1 or, if negative, from the end. "
               "Also written `SUBSTRING(x FROM 2 FOR 3)`.",
    .example = {.sql = "SUBSTRING('station', 2, 3)", .yields = "tat"},
}));

const ScalarRegistration kLeft(Native<Left>({
    .name = "LEFT",
    .takes = "a text and a count",
    .summary = "The first characters or, for a negative count, all but the last.",
    .example = {.sql = "LEFT('station', 4)", .yields = "stat"},
}));

const ScalarRegistration kRight(Native<Right>({
    .name = "RIGHT",
    .takes = "a text and a count",
    .summary = "The last characters or, for a negative count, all but the first.",
    .example = {.sql = "RIGHT('station', 3)", .yields = "ion"},
}));

const ScalarRegistration kSplitPart(Native<SplitPart>({
    .name = "SPLIT_PART",
    .takes = "a text, a separator and the number of a part",
    .summary = "One part between separators, counted from 1 or, if negative, from the end. Empty "
               "if there is no such part.",
    .example = {.sql = "SPLIT_PART('site/pump/7', '/', 2)", .yields = "pump"},
}));

const ScalarRegistration kTrim(Native<Trim>({
    .name = "TRIM",
    .defaults = {Constant::OfText(" ")},
    .takes = "a text and perhaps the characters to remove",
    .summary = "Removes spaces, or the given characters, from both ends. Also written "
               "`TRIM(BOTH '0' FROM x)`, or with `LEADING` or `TRAILING`.",
    .example = {.sql = "TRIM('  on ')", .yields = "on"},
}));

const ScalarRegistration kTrimLeft(Native<TrimLeft>({
    .name = "LTRIM",
    .defaults = {Constant::OfText(" ")},
    .takes = "a text and perhaps the characters to remove",
    .summary = "Removes spaces, or the given characters, from the start.",
    .example = {.sql = "LTRIM('0070', '0')", .yields = "70"},
}));

const ScalarRegistration kTrimRight(Native<TrimRight>({
    .name = "RTRIM",
    .defaults = {Constant::OfText(" ")},
    .takes = "a text and perhaps the characters to remove",
    .summary = "Removes spaces, or the given characters, from the end.",
    .example = {.sql = "RTRIM('0070', '0')", .yields = "007"},
}));

}  // namespace
}  // namespace nes
