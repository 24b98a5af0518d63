#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

#include "nes-common/conversion/utf8.h"
#include "nes-connectors/text/delimiters.h"
#include "nes-connectors/text/output_style.h"
#include "nes-connectors/text/row_writer.h"
#include "nes-runtime/output/output_format.h"

namespace nes {
namespace {

enum class Quoting : uint8_t { kNever, kIfNeeded, kAlways };

// OWASP's list, with the full-width signs that some locales accept too.
constexpr auto kFormulaStarts = std::to_array<absl::string_view>(
    {"=", "+", "-", "@", "\t", "\r", "\n", "\uFF1D", "\uFF0B", "\uFF0D", "\uFF20"});

// A spreadsheet may be set to trim spaces first.
bool LooksLikeFormula(absl::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return std::ranges::any_of(
      kFormulaStarts, [&](absl::string_view start) { return absl::StartsWith(text, start); });
}

bool IsText(Type type) { return IsStoredAsText(type) || type == Type::kChar; }

std::vector<std::string> PrefixesOf(const Schema& schema, char delimiter) {
  std::vector<std::string> prefixes(schema.size(), std::string(1, delimiter));
  prefixes.front().clear();
  return prefixes;
}

class CsvOutput final : public OutputFormat {
 public:
  CsvOutput(const Options& options, const Schema& schema)
      : schema_(schema),
        delimiter_(options.GetText("field_delimiter")[0]),
        terminator_(TerminatorOf(options)),
        is_upstream_(IsUpstreamStyle(options)),
        escapes_formulas_(options.GetBoolean("escape_formulas")),
        style_(FloatStyleOf(options)),
        writer_(PrefixesOf(schema, delimiter_), terminator_, is_upstream_ ? "NULL" : "") {
    for (const char byte : {delimiter_, terminator_.front(), '"', '\n', '\r'}) {
      is_special_[static_cast<uint8_t>(byte)] = true;
    }
    fields_.reserve(schema.size());
    for (const Column& column : schema) {
      Field field{.quoting = QuotingFor(column.type, options.GetBoolean("quote_strings")),
                  .escapes_formulas = escapes_formulas_ && IsText(column.type),
                  .is_first = fields_.empty()};
      if (field.is_first)
        field.heading = std::string(absl::StripAsciiWhitespace(column.name.spelling));
      fields_.push_back(std::move(field));
    }
  }

  std::string Header() const override {
    std::string header;
    Arena arena;
    for (const Column& column : schema_) {
      const std::string text =
          is_upstream_ ? absl::StrCat(column.name.Folded(), ":", NameOf(column.type), ":",
                                      column.nullable ? "IS_NULLABLE" : "NOT_NULLABLE")
                       : column.name.spelling;
      const Field name{.quoting = QuotingFor(Type::kText, /*quote_strings=*/false),
                       .escapes_formulas = escapes_formulas_,
                       .is_first = header.empty()};
      absl::StrAppend(&header, Quote(arena.Copy(text), name, arena).view());
      header += delimiter_;
    }
    header.pop_back();
    return header + (is_upstream_ ? "\n" : terminator_);
  }

  void Encode(const Batch& batch, Arena& arena, std::string& output) const override {
    const auto print = [&](size_t column, size_t first, absl::Span<Text> texts) {
      PrintColumn(schema_[column].type, style_, batch.columns[column], first, texts, arena);
      if (fields_[column].quoting == Quoting::kNever) return;
      for (Text& text : texts) text = Quote(text, fields_[column], arena);
    };
    writer_.Append(batch, print, arena, output);
  }

 private:
  struct Field {
    Quoting quoting = Quoting::kNever;
    bool escapes_formulas = false;
    bool is_first = false;
    std::string heading;  // The first column's name, which would make a row a header.
  };

  Quoting QuotingFor(Type type, bool quote_strings) const {
    if (IsStoredAsText(type) && quote_strings) return Quoting::kAlways;
    // A spreadsheet that splits at another delimiter could find a formula within unquoted text.
    if (IsText(type) && escapes_formulas_) return Quoting::kAlways;
    if (is_upstream_) return Quoting::kNever;
    // An unusual delimiter might occur in a number or a timestamp.
    const auto is_usual = [](char delimiter) {
      return absl::StrContains(",;|\t\r\n", delimiter);
    };
    const bool is_safe = !IsText(type) && is_usual(delimiter_) && is_usual(terminator_.front());
    return is_safe ? Quoting::kNever : Quoting::kIfNeeded;
  }

  Text Quote(Text value, const Field& field, Arena& arena) const {
    if (field.quoting == Quoting::kNever) return value;
    if (field.quoting == Quoting::kIfNeeded && !NeedsQuotes(value.view(), field)) return value;
    char* const quoted = arena.Allocate<char>((2 * value.size) + 3);
    size_t size = 0;
    quoted[size++] = '"';
    if (field.escapes_formulas && LooksLikeFormula(value.view())) quoted[size++] = '\'';
    for (const char byte : value.view()) {
      quoted[size++] = byte;
      if (byte == '"') quoted[size++] = byte;
    }
    quoted[size++] = '"';
    return {.data = quoted, .size = size};
  }

  // Text that is empty or blank needs quotes too, to differ from NULL and from padding.
  bool NeedsQuotes(absl::string_view value, const Field& field) const {
    if (std::ranges::any_of(value, [&](uint8_t byte) { return is_special_[byte]; })) return true;
    if (!field.is_first && !value.empty() && value.front() > ' ') return false;
    const absl::string_view trimmed = absl::StripAsciiWhitespace(value);
    if (trimmed.empty()) return true;
    // These would be read as a comment, as the mark of an encoding, or as a header.
    return field.is_first && (trimmed.front() == '#' || absl::StartsWith(value, kByteOrderMark) ||
                              absl::EqualsIgnoreCase(trimmed, field.heading));
  }

  Schema schema_;
  char delimiter_;
  std::string terminator_;
  bool is_upstream_;
  bool escapes_formulas_;
  FloatStyle style_;
  RowWriter writer_;
  std::array<bool, 256> is_special_{};
  std::vector<Field> fields_;
};

const OutputFormatRegistration kCsvOutput(
    {
        .name = "CSV",
        .summary = "RFC 4180, with LF. NULL is an empty field, and the empty text is `\"\"`.",
        .options = {FieldDelimiterOption(),
                    TerminatorOption(),
                    {.name = "quote_strings",
                     .kind = OptionKind::kBoolean,
                     .default_value = "false",
                     .summary = "Quote all text, not only where it is needed."},
                    {.name = "escape_formulas",
                     .kind = OptionKind::kBoolean,
                     .default_value = "false",
                     .summary = "For spreadsheets: quote all text, and put `'` before any that "
                                "would be read as a formula."},
                    StyleOption()},
        .file_endings = {".csv"},
        .check_options = CheckDelimitersDiffer,
    },
    [](const Options& options, const Schema& schema) -> std::unique_ptr<OutputFormat> {
      return std::make_unique<CsvOutput>(options, schema);
    });

}  // namespace
}  // namespace nes
