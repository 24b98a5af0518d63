#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "nes-common/conversion/printing/json_printer.h"
#include "nes-common/conversion/utf8.h"
#include "nes-connectors/text/delimiters.h"
#include "nes-connectors/text/output_style.h"
#include "nes-connectors/text/row_writer.h"
#include "nes-runtime/output/output_format.h"

namespace nes {
namespace {

std::vector<std::string> PrefixesOf(const Schema& schema, const Options& options) {
  std::vector<std::string> prefixes;
  for (const Column& column : schema) {
    std::string prefix = prefixes.empty() ? "{" : ",";
    AppendJsonString(IsUpstreamStyle(options) ? column.name.Folded() : column.name.spelling,
                     prefix);
    prefixes.push_back(prefix + ":");
  }
  return prefixes;
}

class JsonOutput final : public OutputFormat {
 public:
  JsonOutput(const Options& options, const Schema& schema)
      : schema_(schema),
        style_(FloatStyleOf(options)),
        writer_(PrefixesOf(schema, options), "}" + TerminatorOf(options), "null") {}

  std::string Header() const override { return ""; }

  void Encode(const Batch& batch, Arena& arena, std::string& output) const override {
    const auto print = [&](size_t column, size_t first, absl::Span<Text> texts) {
      Print(schema_[column].type, batch.columns[column], first, texts, arena);
    };
    writer_.Append(batch, print, arena, output);
  }

 private:
  void Print(Type type, const ColumnData& column, size_t first, absl::Span<Text> texts,
             Arena& arena) const {
    if (IsNumber(type) && style_ == FloatStyle::kShortest) {
      PrintColumn(type, style_, column, first, texts, arena);
      const auto is_finite = [](Text text) {
        return text.view().back() <= '9';
      };
      if (std::ranges::all_of(texts, is_finite)) return;
    }
    const JsonPrinter printer(type, PrinterFor(type, style_));
    PrintEach(std::bind_front(&JsonPrinter::Append, printer, column), column, first, texts, arena);
  }

  Schema schema_;
  FloatStyle style_;
  RowWriter writer_;
};

const OutputFormatRegistration kJsonOutput(
    {
        .name = "JSON",
        .summary = "One object a line. nan and inf are strings, and bytes that are not UTF-8 "
                   "become U+FFFD. Arrays and JSON values are embedded.",
        .options = {StyleOption(), TerminatorOption(),
                    CsvOnlyOption("field_delimiter", OptionKind::kCharacter),
                    CsvOnlyOption("quote_strings", OptionKind::kBoolean)},
        .file_endings = {".json", ".jsonl", ".ndjson"},
    },
    [](const Options& options, const Schema& schema) -> std::unique_ptr<OutputFormat> {
      return std::make_unique<JsonOutput>(options, schema);
    });

}  // namespace
}  // namespace nes
