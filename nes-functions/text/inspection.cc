// The functions that measure and search a text.
#include "absl/strings/match.h"

#include "nes-common/conversion/utf8.h"
#include "nes-common/simd/scan.h"
#include "nes-functions/native/native_function.h"

namespace nes {
namespace {

std::optional<Signature> ResolveSize(CallTypes types) {
  if (!MayBeText(types.arguments[0])) return std::nullopt;
  return Signature{.parameters = {Type::kText}, .result = Type::kUInt64};
}

template <typename Count>
Count Length(absl::string_view text) {
  return static_cast<Count>(CountCharacters(text));
}

// An argument is a view of a Text, so it has the padding.
size_t Find(absl::string_view argument, absl::string_view wanted) {
  return FindText({.data = argument.data(), .size = argument.size()}, wanted);
}

int64_t Position(absl::string_view text, absl::string_view wanted) {
  const size_t found = Find(text, wanted);
  return found == absl::string_view::npos ? 0 : Length<int64_t>(text.substr(0, found)) + 1;
}

bool Contains(absl::string_view text, absl::string_view wanted) {
  return Find(text, wanted) != absl::string_view::npos;
}

bool StartsWith(absl::string_view text, absl::string_view start) {
  return absl::StartsWith(text, start);
}

bool EndsWith(absl::string_view text, absl::string_view end) { return absl::EndsWith(text, end); }

const ScalarRegistration kOctetLength({
    .name = "OCTET_LENGTH",
    .resolve = ResolveSize,
    .takes = "one text",
    .summary = "The number of bytes, as UINT64.",
    .example = {.sql = "OCTET_LENGTH('20 °C')", .yields = "6"},
    .emit = [](ExpressionBuilder& builder,
               Arguments& arguments) { return builder.SizeOf(arguments[0]); },
});

const ScalarRegistration kCharacterLength(Native<Length<uint64_t>>({
    .name = "CHAR_LENGTH",
    .aliases = {"CHARACTER_LENGTH"},
    .takes = "one text",
    .summary = "The number of UTF-8 characters, as UINT64.",
    .example = {.sql = "CHAR_LENGTH('20 °C')", .yields = "5"},
}));

const ScalarRegistration kLength(Native<Length<int64_t>>({
    .name = "LENGTH",
    .takes = "one text",
    .summary = "The number of UTF-8 characters, as INT64.",
    .example = {.sql = "LENGTH('on') - 3", .yields = "-1"},
}));

const ScalarRegistration kPosition(Native<Position>({
    .name = "STRPOS",
    .aliases = {"INSTR"},
    .takes = "a text and the text to find",
    .summary = "Where the second text first occurs in the first, from 1, or else 0. Also written "
               "`POSITION(part IN x)`.",
    .example = {.sql = "STRPOS('station', 'at')", .yields = "3"},
}));

const ScalarRegistration kContains(Native<Contains>({
    .name = "CONTAINS",
    .takes = "a text and the text to find",
    .summary = "Whether the second text occurs in the first.",
    .example = {.sql = "CONTAINS('station', 'at')", .yields = "true"},
}));

const ScalarRegistration kStartsWith(Native<StartsWith>({
    .name = "STARTS_WITH",
    .takes = "two texts",
    .summary = "Whether the first text starts with the second.",
    .example = {.sql = "STARTS_WITH('station', 'st')", .yields = "true"},
}));

const ScalarRegistration kEndsWith(Native<EndsWith>({
    .name = "ENDS_WITH",
    .takes = "two texts",
    .summary = "Whether the first text ends with the second.",
    .example = {.sql = "ENDS_WITH('station', 'st')", .yields = "false"},
}));

}  // namespace
}  // namespace nes
