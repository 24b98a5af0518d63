#include "nes-connectors/text/type_guess.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

#include "nes-common/conversion/parse_number.h"
#include "nes-common/name.h"
#include "nes-connectors/text/values/local_number.h"
#include "nes-connectors/text/words.h"

namespace nes {
namespace {

bool IsFloatWord(absl::string_view text) {
  if (absl::StartsWith(text, "-") || absl::StartsWith(text, "+")) text.remove_prefix(1);
  return absl::EqualsIgnoreCase(text, "nan") || absl::EqualsIgnoreCase(text, "inf") ||
         absl::EqualsIgnoreCase(text, "infinity");
}

// `on` and `off` are as often two of several states.
bool IsOnlyBoolean(absl::string_view text) {
  return ReadBooleanWord(text) && !absl::EqualsIgnoreCase(text, "on") &&
         !absl::EqualsIgnoreCase(text, "off");
}

// 1.2.26 is as likely a version.
bool IsOnlyTime(absl::string_view text) {
  const std::optional<LocalTime> time = ScanLocalTime(text);
  return time && (time->has_century || time->time_of_day);
}

}  // namespace

ValueKind KindOf(Text value, bool is_quoted, const TimestampReader& timestamps) {
  const absl::string_view text = absl::StripAsciiWhitespace(value.view());
  if (text.empty()) return ValueKind::kNull;
  if (int64_t time = 0; timestamps.has_format() && timestamps.Read(value, std::nullopt, time))
    return ValueKind::kTime;
  if (WeighNumber(text) != MarkEvidence::kNoNumber)
    return LooksLikeIdentifier(text) ? ValueKind::kText : ValueKind::kNumber;
  if (timestamps.guesses() && IsOnlyTime(text)) return ValueKind::kTime;
  if (!is_quoted && IsNullWord(text)) return ValueKind::kNull;
  if (IsFloatWord(text)) return ValueKind::kNumber;
  return IsOnlyBoolean(text) ? ValueKind::kBoolean : ValueKind::kText;
}

bool HoldsEpochTime(const std::string& name, const Options& options) {
  if (!options.Has("time_unit")) return false;
  const std::string essence = EssenceOf(name);
  if (options.Has("time_column")) return essence == EssenceOf(options.GetText("time_column"));
  constexpr std::array kNames = {"t",    "ts",       "time",  "timestamp",
                                 "date", "datetime", "epoch", "unixtime"};
  return std::ranges::count(kNames, essence) > 0 || absl::EndsWith(essence, "timestamp");
}

void NumberGuess::Add(Text value) {
  const char mark = decimal_mark_.value_or(absl::StrContains(value.view(), ',') ? ',' : '.');
  const std::optional<PlainNumber> plain = PlainNumber::Read(value.view(), mark);
  const Text text = plain ? plain->text() : value;
  int64_t signed_number = 0;
  uint64_t unsigned_number = 0;
  double number = 0;
  fits_signed_ = fits_signed_ && ParseInteger(text, signed_number);
  fits_unsigned_ = fits_unsigned_ && ParseInteger(text, unsigned_number);
  const bool has_other_mark = !plain && mark == ',' && absl::StrContains(value.view(), '.');
  fits_float_ =
      fits_float_ && !has_other_mark && !IsTooLongForFloat(text.view()) && ParseFloat(text, number);
}

Type NumberGuess::type() const {
  if (fits_signed_) return Type::kInt64;
  if (fits_unsigned_) return Type::kUInt64;
  return fits_float_ ? Type::kFloat64 : Type::kText;
}

void KindGuess::Add(ValueKind kind, Text value) {
  if (kind == ValueKind::kNull) return;
  kind_ = kind_ == ValueKind::kNull || kind_ == kind ? kind : ValueKind::kText;
  if (kind != ValueKind::kBoolean) return;
  const absl::string_view word = absl::StripAsciiWhitespace(value.view());
  has_word_ = has_word_ || word.size() > 1;
  const char letter = absl::ascii_toupper(word[0]);
  if (!absl::StrContains(letters_, letter)) letters_ += letter;
}

Type KindGuess::type() const {
  switch (kind_) {
    case ValueKind::kNull:
      return Type::kNull;
    case ValueKind::kBoolean: {
      constexpr std::array kPairs = {"TF", "FT", "YN", "NY"};
      const bool is_pair = std::ranges::count(kPairs, letters_) > 0;
      return is_pair || (has_word_ && letters_.size() <= 2) ? Type::kBoolean : Type::kText;
    }
    case ValueKind::kNumber:
      return Type::kFloat64;
    case ValueKind::kTime:
      return Type::kTimestamp;
    case ValueKind::kText:
      break;
  }
  return Type::kText;
}

}  // namespace nes
