#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "nes-common/conversion/json_printer.h"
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
          {.prefix = prefix + ":", .printer = {column.type, PrinterFor(column.type, options)}});
    }
  }

  std::string Header() const override { return ""; }

  void Encode(const Batch& batch, std::string& output) const override {
    for (size_t row = 0; row < batch.size; ++row) {
      for (size_t index = 0; index < members_.size(); ++index) {
        const Member& member = members_[index];
        output += member.prefix;
        if (batch.columns[index].IsNull(row)) {
          output += "null";
        } else {
          member.printer.Append(batch.columns[index], row, output);
        }
      }
      output += suffix_;
    }
  }

 private:
  struct Member {
    std::string prefix;  // All that precedes the value.
    JsonPrinter printer;
  };

  std::vector<Member> members_;
  std::string suffix_;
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
