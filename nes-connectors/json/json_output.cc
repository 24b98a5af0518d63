#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"

#include "nes-common/conversion/utf8.h"
#include "nes-connectors/text/delimiters.h"
#include "nes-connectors/text/output_style.h"
#include "nes-runtime/output/output_format.h"

namespace nes {
namespace {

class JsonOutput final : public OutputFormat {
 public:
  JsonOutput(const Options& options, const Schema& schema) : suffix_("}" + TerminatorOf(options)) {
    for (const Column& column : schema) {
      std::string prefix = members_.empty() ? "{" : ",";
      AppendJsonString(IsUpstreamStyle(options) ? column.name.Folded() : column.name.spelling,
                       prefix);
      members_.push_back(
          {.prefix = prefix + ":", .type = column.type, .print = PrinterFor(column.type, options)});
    }
  }

  std::string Header() const override { return ""; }

  void Encode(const Batch& batch, std::string& output) const override {
    std::string value;
    for (size_t row = 0; row < batch.size; ++row) {
      for (size_t index = 0; index < members_.size(); ++index) {
        const Member& member = members_[index];
        output += member.prefix;
        if (batch.columns[index].IsNull(row)) {
          output += "null";
          continue;
        }
        value.clear();
        member.print(batch.columns[index], row, value);
        AppendValue(member.type, value, output);
      }
      output += suffix_;
    }
  }

 private:
  struct Member {
    std::string prefix;  // All that precedes the value.
    Type type;
    ValuePrinter print;
  };

  // JSON has no number for nan and inf, so they become strings.
  static void AppendValue(Type type, const std::string& value, std::string& output) {
    const bool is_finite = !IsFloat(type) || !absl::StrContains(value, 'n');
    if ((IsNumber(type) && is_finite) || type == Type::kBoolean) {
      output += value;
    } else {
      AppendJsonString(value, output);
    }
  }

  std::vector<Member> members_;
  std::string suffix_;
};

const OutputFormatRegistration kJsonOutput(
    {
        .name = "JSON",
        .summary = "One object a line. nan and inf are strings, and bytes that are not UTF-8 "
                   "become U+FFFD.",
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
