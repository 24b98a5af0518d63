#include "nes-connectors/text/values/field_converter.h"

#include <type_traits>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"

#include "nes-common/conversion/parse_nested.h"
#include "nes-common/conversion/scaled_decimal.h"
#include "nes-common/suggestion.h"
#include "nes-connectors/text/values/local_number.h"
#include "nes-connectors/text/words.h"

namespace nes {
namespace {

bool IsBlank(Text field) { return absl::StripAsciiWhitespace(field.view()).empty(); }

// Writers that have one type of number give 3.0 or 1e3 for an integer.
template <typename Integer>
bool ParseWholeDecimal(Text text, Integer& value) {
  const std::optional<ScaledDecimal> number = ParseScaledDecimal(text.view(), 0);
  const std::optional<Integer> whole =
      number && !number->has_fraction ? number->As<Integer>() : std::nullopt;
  value = whole.value_or(0);
  return whole.has_value();
}

// What would hold both the sample's values and this one.
const char* SuggestType(Type inferred, Text field) {
  const bool is_number = WeighNumber(field.view()) != MarkEvidence::kNoNumber &&
                         !LooksLikeIdentifier(field.view()) && !IsTooLongForFloat(field.view());
  if (IsInteger(inferred) && is_number) return "FLOAT64";
  return IsArray(inferred) ? "JSON" : "TEXT";
}

}  // namespace

FieldConverter::FieldConverter(const Expectation& expected, std::vector<Spelling> spellings)
    : schema_(expected.schema),
      is_inferred_(expected.is_inferred),
      spellings_(std::move(spellings)),
      timestamps_(expected.options) {
  if (expected.options.Has("null_values")) {
    null_values_ =
        std::vector<std::string>(absl::StrSplit(expected.options.GetText("null_values"), '|'));
  }
}

std::optional<NumeralRules> FieldConverter::RulesFor(size_t column) const {
  const Type type = schema_[column].type;
  const Spelling& spelling = spellings_[column];
  const bool is_mark_open = IsFloat(type) && !spelling.decimal_mark && !spelling.trusts_point;
  if (!IsNumber(type) || null_values_ || is_mark_open) return std::nullopt;
  return NumeralRules{.decimal_mark = spelling.decimal_mark.value_or('.'), .is_wary = is_inferred_};
}

bool FieldConverter::SuitsPlainLoop(size_t column) const {
  const Type type = schema_[column].type;
  const Spelling& spelling = spellings_[column];
  if (type == Type::kText) return true;
  if (IsStoredAsText(type) || null_values_) return false;
  if (type == Type::kTimestamp) return timestamps_.is_plain();
  if (is_inferred_ && IsNumber(type)) return false;  // It reads 007 as 7, and rounds long numbers.
  return !IsFloat(type) ||
         (spelling.decimal_mark ? spelling.decimal_mark == '.' : spelling.trusts_point);
}

bool FieldConverter::IsListedAsNull(Text field) const {
  return null_values_ &&
         std::ranges::count(*null_values_, absl::StripAsciiWhitespace(field.view())) > 0;
}

// Nothing if the field would be another number under the other mark.
std::optional<char> FieldConverter::MarkFor(size_t column, Text field) const {
  const Spelling& spelling = spellings_[column];
  if (spelling.decimal_mark) return spelling.decimal_mark;
  if (field.view().find_first_of(".,") == absl::string_view::npos) return '.';
  const MarkEvidence evidence = WeighNumber(field.view());
  if (evidence != MarkEvidence::kAmbiguous) return evidence == MarkEvidence::kComma ? ',' : '.';
  const bool has_point = field.view().find('.') != absl::string_view::npos;
  return has_point && spelling.trusts_point ? std::optional('.') : std::nullopt;
}

template <typename Number>
bool FieldConverter::ReadNumber(size_t column, Text field, Number& value) const {
  if (is_inferred_ && LooksLikeIdentifier(field.view())) return false;
  const std::optional<char> mark = MarkFor(column, field);
  if (!mark) return false;
  const std::optional<PlainNumber> plain = PlainNumber::Read(field.view(), *mark);
  if (!plain && mark == ',' && field.view().find('.') != absl::string_view::npos) return false;
  const Text text = plain ? plain->text() : field;
  if constexpr (std::is_integral_v<Number>) {
    return ParseInteger(text, value) || ParseWholeDecimal(text, value);
  } else {
    return !(is_inferred_ && IsTooLongForFloat(text.view())) && ParseFloat(text, value);
  }
}

template <typename Stored>
bool FieldConverter::Read(size_t column, Text field, [[maybe_unused]] Arena& arena,
                          Stored& value) const {
  const Type type = schema_[column].type;
  if (field.size == 0 || IsListedAsNull(field)) return false;
  if constexpr (std::is_same_v<Stored, Text>) {
    return ParseNested(type, field, arena, value);
  } else {
    if constexpr (std::is_same_v<Stored, int64_t>) {
      if (type == Type::kTimestamp)
        return timestamps_.Read(field, spellings_[column].date_order, value);
      if (type == Type::kInterval) return ParseInterval(field, value);
    }
    if constexpr (std::is_same_v<Stored, uint8_t>) {
      if (type == Type::kChar) return ParseCharacter(field, value);
      if (type == Type::kBoolean) {
        const std::optional<bool> word = ReadBooleanWord(field.view());
        value = word.value_or(false) ? 1 : 0;
        return word.has_value();
      }
    }
    return ReadNumber(column, field, value);
  }
}

bool FieldConverter::Accepts(size_t column, Text field, Arena& arena) const {
  const Type type = schema_[column].type;
  return type == Type::kText || DispatchOnStorage(type, [&]<typename Stored>() {
           Stored value{};
           return Read(column, field, arena, value);
         });
}

void FieldConverter::ReadEach(size_t column, absl::FunctionRef<Text(uint32_t)> field_of,
                              ColumnData output, Arena& arena,
                              std::vector<uint32_t>& records) const {
  DispatchOnStorage(schema_[column].type, [&]<typename Stored>() {
    std::erase_if(records, [&](uint32_t record) {
      Stored& value = output.As<Stored>()[record];
      const bool is_read = Read(column, field_of(record), arena, value);
      if (!is_read) value = Stored();
      return is_read;
    });
  });
}

std::optional<std::string> FieldConverter::DescribeAmbiguity(size_t column, Text field) const {
  const Type type = schema_[column].type;
  if (type == Type::kTimestamp)
    return timestamps_.DescribeAmbiguity(field, spellings_[column].date_order);
  if (IsNumber(type) && !MarkFor(column, field)) return "decimal_mark = '.' or ','";
  return std::nullopt;
}

Flaw FieldConverter::Judge(size_t column, Text field, bool is_quoted) const {
  if (IsBlank(field) || IsListedAsNull(field)) return Flaw::kNull;
  if (!is_quoted && !null_values_ && IsNullWord(field.view())) return Flaw::kNull;
  return DescribeAmbiguity(column, field) ? Flaw::kAmbiguous : Flaw::kMalformed;
}

std::string FieldConverter::Explain(size_t column, Text field, bool is_quoted) const {
  const std::string& name = schema_[column].name.spelling;
  const Type type = schema_[column].type;
  const std::string shown = Excerpt(field.view());
  if (Judge(column, field, is_quoted) == Flaw::kNull) {
    return absl::StrFormat("`%s` %s, but is declared NOT NULL.", name,
                           IsBlank(field) ? "is empty" : "has " + shown);
  }
  if (const std::optional<std::string> choices = DescribeAmbiguity(column, field)) {
    return absl::StrFormat(
        "`%s` has %s, which can be read in more than one way. Set %s on the source.", name, shown,
        *choices);
  }
  if (is_inferred_) {
    return absl::StrFormat(
        "`%1$s` has %2$s, but its first rows made it %3$s. Declare it as %4$s: `nebuli describe` "
        "prints the statements to start from.",
        name, shown, NameOf(type), SuggestType(type, field));
  }
  return absl::StrFormat("`%s` has %s, but is declared %s, which is %s.", name, shown, NameOf(type),
                         type == Type::kTimestamp ? timestamps_.syntax() : DescribeSyntax(type));
}

}  // namespace nes
