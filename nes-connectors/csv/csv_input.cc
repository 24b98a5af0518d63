#include <utility>
#include <vector>

#include "nes-common/status.h"
#include "nes-connectors/csv/csv_records.h"
#include "nes-connectors/csv/detection/layout_detection.h"
#include "nes-connectors/csv/detection/sample_table.h"
#include "nes-connectors/csv/detection/schema_inference.h"
#include "nes-connectors/text/delimiters.h"
#include "nes-runtime/input/format/decoder.h"

namespace nes {
namespace {

absl::StatusOr<Detection> Detect(const Sample& sample, const Expectation& expected) {
  NES_ASSIGN_OR_RETURN(DetectedLayout detected, DetectLayout(sample, expected));
  auto& [layout, detection] = detected;
  Arena arena;
  const SampleTable table(sample, detection.preamble, layout.shape, arena);
  const SpellingSurvey survey = table.Survey(expected.schema, layout.field_of_column);
  const Spelling usual = UsualSpelling(layout.shape, expected.options);
  for (std::string& finding : survey.Describe(usual, expected.options)) {
    detection.guesses.push_back(std::move(finding));
  }
  std::vector<Spelling> spellings = survey.Conclude(usual);
  for (size_t column = 0; column < spellings.size(); ++column) {
    const Column& declared = expected.schema[column];
    if (expected.is_inferred && declared.type == Type::kText) {
      const auto warning =
          table.ExplainText(declared, layout.field_of_column[column], expected.options);
      if (warning) detection.warnings.push_back(*warning);
    }
    // Among commas, "1,250" for a whole number leaves no doubt.
    const bool is_whole = IsInteger(declared.type) && layout.shape.syntax.delimiter == ',';
    if (is_whole && !spellings[column].decimal_mark) spellings[column].decimal_mark = '.';
  }
  detection.format = MakeCsvFormat(std::move(layout), expected.schema,
                                   FieldConverter(expected, std::move(spellings)));
  return std::move(detection);
}

std::vector<OptionDeclaration> ListOptions() {
  return WithTimeOptions({
      {.name = "field_delimiter",
       .kind = OptionKind::kCharacter,
       .summary = "What separates fields. Default: a comma, semicolon, tab or bar, as detected."},
      TerminatorOption(),
      EncodingOption(),
      {.name = "header",
       .kind = OptionKind::kBoolean,
       .summary = "TRUE: the first line is a header even if its names differ. FALSE: it is data. "
                  "Default: detected."},
      {.name = "skip_rows",
       .kind = OptionKind::kCount,
       .summary = "How many lines to pass over first. Default: the titles above a header."},
      {.name = "units_row",
       .kind = OptionKind::kBoolean,
       .summary = "Whether the row below the header holds units, and is skipped. Default: "
                  "detected, with a warning."},
      {.name = "trim_text",
       .kind = OptionKind::kBoolean,
       .summary = "Whether blanks around unquoted text are dropped. Default: if the header has one "
                  "after each delimiter."},
      {.name = "comment_prefix",
       .summary = "Lines that begin with this are skipped; `none` if none are. Default: `#`, "
                  "unless values begin with that."},
      {.name = "skip_empty_rows",
       .kind = OptionKind::kBoolean,
       .summary =
           "Whether a row of only empty fields is padding, or else NULLs. Default: detected."},
      {.name = "decimal_mark",
       .kind = OptionKind::kChoice,
       .choices = {".", ","},
       .summary = "The other one may separate thousands. Default: detected for each column."},
      {.name = "null_values",
       .summary = "The fields that are NULL besides empty ones, also in text, with bars between "
                  "them: `NA|-999`. Default: the usual words, except in text."},
      {.name = "allow_commas_in_strings",
       .kind = OptionKind::kBoolean,
       .default_value = "true",
       .summary = "FALSE: a quote is a character like any other, and shields no delimiter."},
  });
}

absl::Status CheckOptions(const Options& options) {
  NES_RETURN_IF_ERROR(CheckDelimitersDiffer(options));
  return CheckTimeOptions(options);
}

const InputFormatRegistration kCsvInput(
    {
        .name = "CSV",
        .summary = "RFC 4180, and what spreadsheets and devices make of it. A line that names the "
                   "declared columns is a header, and they are then found by name.",
        .options = ListOptions(),
        .file_endings = {".csv", ".tsv"},
        .check_options = CheckOptions,
        .check_columns = CheckTimeOptionsApply,
    },
    {.detect = Detect, .infer = InferCsvSchema});

}  // namespace
}  // namespace nes
