// The functions that put texts together.
#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"

#include "nes-common/conversion/utf8.h"
#include "nes-common/status.h"
#include "nes-functions/native/native_function.h"

namespace nes {
namespace {

Signature OfTexts(size_t count) {
  return {.parameters = std::vector(count, Type::kText), .result = Type::kText};
}

std::optional<Signature> ResolveConcat(CallTypes types) {
  if (!std::ranges::all_of(types.arguments, MayBeText)) return std::nullopt;
  return OfTexts(types.arguments.size());
}

std::optional<Signature> ResolveJoinOperator(CallTypes types) {
  if (std::ranges::none_of(types.arguments, MayBeText)) return std::nullopt;
  return OfTexts(types.arguments.size());
}

// Writes straight to the arena, since this is the commonest way to make a text.
Value Join(ExpressionBuilder& builder, absl::Span<const Value> texts) {
  const auto run = [count = texts.size()](NativeCall& call) {
    const auto parts = absl::MakeConstSpan(call.arguments).first(count);
    size_t size = 0;
    for (const Word& part : parts) size += FromWord<Text>(part).size;
    char* next = call.AllocateResult(size);
    if (next == nullptr) return;
    for (const Word& part : parts) next = std::ranges::copy(FromWord<Text>(part).view(), next).out;
  };
  return builder.Call(NativeFunction{.result = Type::kText, .run = run}, texts);
}

Value EmitConcat(ExpressionBuilder& builder, Arguments& arguments) {
  std::vector<Value> texts;
  for (size_t index = 0; index < arguments.size(); ++index) {
    if (texts.size() == NativeCall::kMostArguments) texts = {Join(builder, texts)};
    texts.push_back(arguments[index]);
  }
  return Join(builder, texts);
}

absl::StatusOr<std::string> Replace(absl::string_view text, absl::string_view from,
                                    absl::string_view to) {
  std::string result;
  for (size_t found = text.find(from); !from.empty() && found != absl::string_view::npos;
       found = text.find(from)) {
    absl::StrAppend(&result, text.substr(0, found), to);
    NES_RETURN_IF_ERROR(CheckTextSize(result.size()));
    text.remove_prefix(found + from.size());
  }
  absl::StrAppend(&result, text);
  return result;
}

absl::StatusOr<std::string> Repeat(absl::string_view text, int64_t count) {
  const size_t times = text.empty() ? 0 : std::clamp<int64_t>(count, 0, kLongestText + 1);
  NES_RETURN_IF_ERROR(CheckTextSize(text.size() * times));
  std::string result;
  for (size_t round = 0; round < times; ++round) absl::StrAppend(&result, text);
  return result;
}

template <bool OnTheLeft>
absl::StatusOr<std::string> Pad(absl::string_view text, int64_t length, absl::string_view filler) {
  length = std::max<int64_t>(length, 0);
  text = text.substr(0, SizeOfCharacters(text, length));
  const auto missing = length - static_cast<int64_t>(CountCharacters(text));
  const auto each = static_cast<int64_t>(CountCharacters(filler));
  if (missing <= 0 || each == 0) return std::string(text);
  NES_ASSIGN_OR_RETURN(std::string padding, Repeat(filler, missing / each));
  absl::StrAppend(&padding, filler.substr(0, SizeOfCharacters(filler, missing % each)));
  return OnTheLeft ? absl::StrCat(padding, text) : absl::StrCat(text, padding);
}

std::string Reverse(absl::string_view text) {
  std::string result(text.size(), '\0');
  while (!text.empty()) {
    const absl::string_view character = text.substr(0, SizeOfCharacters(text, 1));
    text.remove_prefix(character.size());
    std::ranges::copy(character, &result[text.size()]);
  }
  return result;
}

const ScalarRegistration kConcat({
    .name = "CONCAT",
    .fewest_arguments = 2,
    .most_arguments = kAnyNumber,
    .resolve = ResolveConcat,
    .takes = "two or more texts",
    .summary = "Joins texts. NULL if one of them is.",
    .example = {.sql = "CONCAT('pump', '-', '7')", .yields = "pump-7"},
    .emit = EmitConcat,
});

const ScalarRegistration kJoinOperator({
    .name = "||",
    .notation = Notation::kInfix,
    .fewest_arguments = 2,
    .resolve = ResolveJoinOperator,
    .takes = "a text and another value (conditions are joined with OR)",
    .summary = "Joins two texts. One side may be of another type, and is cast.",
    .example = {.sql = "'pump-' || 7", .yields = "pump-7"},
    .emit = EmitConcat,
});

const ScalarRegistration kReplace(Native<Replace>({
    .name = "REPLACE",
    .takes = "a text, what to find and what to put in its place",
    .summary = "Replaces every occurrence of the second text with the third.",
    .example = {.sql = "REPLACE('a-b-c', '-', '/')", .yields = "a/b/c"},
}));

const ScalarRegistration kRepeat(Native<Repeat>({
    .name = "REPEAT",
    .takes = "a text and a count",
    .summary = "A text several times over.",
    .example = {.sql = "REPEAT('ab', 3)", .yields = "ababab"},
}));

const ScalarRegistration kPadLeft(Native<Pad<true>>({
    .name = "LPAD",
    .defaults = {Constant::OfText(" ")},
    .takes = "a text, a length and perhaps a text to fill with",
    .summary = "Fills a text on the left, by default with blanks, or cuts it to the length.",
    .example = {.sql = "LPAD('7', 3, '0')", .yields = "007"},
}));

const ScalarRegistration kPadRight(Native<Pad<false>>({
    .name = "RPAD",
    .defaults = {Constant::OfText(" ")},
    .takes = "a text, a length and perhaps a text to fill with",
    .summary = "Fills a text on the right, by default with blanks, or cuts it to the length.",
    .example = {.sql = "RPAD('7', 3, '.')", .yields = "7.."},
}));

const ScalarRegistration kReverse(Native<Reverse>({
    .name = "REVERSE",
    .takes = "one text",
    .summary = "The characters from last to first.",
    .example = {.sql = "REVERSE('abc')", .yields = "cba"},
}));

}  // namespace
}  // namespace nes
