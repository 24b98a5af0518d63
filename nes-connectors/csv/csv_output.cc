#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

#include "nes-connectors/text/delimiters.h"
#include "nes-connectors/text/output_style.h"
#include "nes-runtime/output/output_format.h"

namespace nes {
namespace {

enum class Quoting : uint8_t { kNever, kIfNeeded, kAlways };

class CsvOutput final : public OutputFormat {
 public:
  CsvOutput(const Options& options, const Schema& schema)
      : schema_(schema),
        delimiter_(options.GetText("field_delimiter")[0]),
        terminator_(TerminatorOf(options)),
        is_upstream_(IsUpstreamStyle(options)) {
    for (const Column& column : schema) {
      fields_.push_back({.print = PrinterFor(column.type, options),
                         .quoting = QuotingFor(column.type, options.GetBoolean("quote_strings"))});
    }
  }

  std::string Header() const override {
    std::string header;
    for (const Column& column : schema_) {
      const size_t start = header.size();
      if (is_upstream_) {
        absl::StrAppend(&header, column.name.Folded(), ":", NameOf(column.type), ":",
                        column.nullable ? "IS_NULLABLE" : "NOT_NULLABLE");
      } else {
        header += column.name.spelling;
        QuoteFrom(start, Quoting::kIfNeeded, header);
      }
      header += delimiter_;
    }
    header.pop_back();
    return header + (is_upstream_ ? "\n" : terminator_);
  }

  void Encode(const Batch& batch, std::string& output) const override {
    for (size_t row = 0; row < batch.size; ++row) {
      for (size_t index = 0; index < fields_.size(); ++index) {
        AppendField(fields_[index], batch.columns[index], row, output);
        output += delimiter_;
      }
      output.back() = terminator_.front();
      if (terminator_.size() > 1) output += terminator_.back();
    }
  }

 private:
  struct Field {
    ValuePrinter print;
    Quoting quoting;
  };

  Quoting QuotingFor(Type type, bool quote_strings) const {
    if (type == Type::kText && quote_strings) return Quoting::kAlways;
    if (is_upstream_) return Quoting::kNever;
    const bool is_text = type == Type::kText || type == Type::kChar;
    // An unusual delimiter might occur in a number or a timestamp.
    const auto is_usual = [](char delimiter) {
      return absl::StrContains(",;|\t\r\n", delimiter);
    };
    const bool is_safe = !is_text && is_usual(delimiter_) && is_usual(terminator_.front());
    return is_safe ? Quoting::kNever : Quoting::kIfNeeded;
  }

  void AppendField(Field field, const ColumnData& column, size_t row, std::string& output) const {
    if (column.IsNull(row)) {
      if (is_upstream_) output += "NULL";
      return;
    }
    const size_t start = output.size();
    field.print(column, row, output);
    if (field.quoting != Quoting::kNever) QuoteFrom(start, field.quoting, output);
  }

  // The empty text needs quotes too, to differ from NULL.
  void QuoteFrom(size_t start, Quoting quoting, std::string& output) const {
    const absl::string_view value = absl::string_view(output).substr(start);
    const auto is_special = [&, terminator = terminator_.front()](char byte) {
      return byte == delimiter_ || byte == terminator || byte == '"' || byte == '\n' ||
             byte == '\r';
    };
    if (quoting == Quoting::kAlways || value.empty() || std::ranges::any_of(value, is_special)) {
      output.replace(start, value.size(),
                     absl::StrCat("\"", absl::StrReplaceAll(value, {{"\"", "\"\""}}), "\""));
    }
  }

  Schema schema_;
  char delimiter_;
  std::string terminator_;
  bool is_upstream_;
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
                    StyleOption()},
        .file_endings = {".csv"},
        .check_options = CheckDelimitersDiffer,
    },
    [](const Options& options, const Schema& schema) -> std::unique_ptr<OutputFormat> {
      return std::make_unique<CsvOutput>(options, schema);
    });

}  // namespace
}  // namespace nes
