#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

#include "nes-common/status.h"
#include "nes-connectors/json/json_inference.h"
#include "nes-connectors/json/json_records.h"
#include "nes-connectors/text/delimiters.h"
#include "nes-connectors/text/lines.h"
#include "nes-connectors/text/timestamp_reader.h"
#include "nes-runtime/input/format/decoder.h"

namespace nes {
namespace {

// The valid records of a sample under one framing.
struct Reading {
  JsonFraming framing;
  MemberTable table;
  std::optional<std::string> first_fault;

  Reading(const Sample& sample, JsonFraming framing, const KeyPaths& paths, Arena& arena)
      : framing(framing) {
    const Text whole{.data = sample.bytes.data,
                     .size = sample.is_whole ? sample.bytes.size
                                             : framing.MeasureWholeRecords(sample.bytes.view())};
    table = FindMembers(whole, framing.ListRecords(whole, arena), paths, arena,
                        [&](size_t /*offset*/, auto reason) {
                          if (!first_fault) first_fault = reason();
                        });
  }
};

// By line if that serves, since it is faster, and a broken line cannot affect the next.
Reading ChooseFraming(const Sample& sample, const Options& options, const KeyPaths& paths,
                      Arena& arena) {
  const char terminator = DetectTerminator(sample, options);
  if (options.Has("one_per_line"))
    return {sample, {terminator, options.GetBoolean("one_per_line")}, paths, arena};
  const absl::string_view start = absl::StripLeadingAsciiWhitespace(sample.bytes.view());
  Reading by_line(sample, {terminator, true}, paths, arena);
  if (by_line.table.size > 0 && !by_line.first_fault) return by_line;

  Reading by_brace(sample, {terminator, false}, paths, arena);
  const bool is_array =
      absl::StartsWith(start, "[") && (!by_brace.first_fault || by_line.table.size == 0);
  // A live source's first object may still be followed by a line end.
  const bool has_more =
      by_brace.table.size > std::max<size_t>(2 * by_line.table.size, by_line.first_fault ? 0 : 1);
  const bool is_flawless = by_line.first_fault && !by_brace.first_fault && by_brace.table.size > 0;
  return is_array || has_more || is_flawless ? std::move(by_brace) : std::move(by_line);
}

SpellingSurvey SurveyTimes(const Sample& sample, const MemberTable& table, const KeyPaths& paths,
                           const Schema& schema, Arena& arena) {
  SpellingSurvey survey(schema);
  for (size_t column = 0; column < schema.size(); ++column) {
    if (schema[column].type != Type::kTimestamp) continue;
    for (size_t record = 0; record < table.size && survey.IsOpen(column); ++record) {
      const Extent value = table.values[(record * paths.size()) + paths.PathOf(column)];
      survey.Add(
          column,
          Unwrap({.data = sample.bytes.data + value.begin, .size = value.size}, arena).view());
    }
  }
  return survey;
}

absl::StatusOr<Detection> Detect(const Sample& sample, const Expectation& expected) {
  Arena arena;
  const KeyPaths paths(expected.schema);
  const Reading reading = ChooseFraming(sample, expected.options, paths, arena);
  const SpellingSurvey survey = SurveyTimes(sample, reading.table, paths, expected.schema, arena);
  const Spelling usual{.decimal_mark = '.'};
  Detection detection{.format = MakeJsonFormat(reading.framing, expected, survey.Conclude(usual)),
                      .guesses = survey.Describe(usual, expected.options)};
  if (reading.table.size == 0) {
    detection.certainty =
        reading.framing.is_by_line ? Detection::Certainty::kNone : Detection::Certainty::kFair;
  }
  if (!expected.options.Has("one_per_line")) {
    detection.guesses.push_back(
        absl::StrCat("one_per_line = ", reading.framing.is_by_line ? "TRUE" : "FALSE"));
  }
  return detection;
}

absl::StatusOr<Inference> Infer(const Sample& sample, const Options& options) {
  Arena arena;
  const Reading reading = ChooseFraming(sample, options, KeyPaths({}), arena);
  if (reading.table.size == 0 && reading.first_fault && sample.is_whole)
    return absl::InvalidArgumentError(*reading.first_fault);
  std::vector<Text> records;
  records.reserve(reading.table.size);
  for (const Extent record : absl::MakeSpan(reading.table.records, reading.table.size)) {
    records.push_back({.data = sample.bytes.data + record.begin, .size = record.size});
  }
  return Inference{.schema = InferJsonSchema(records, options)};
}

// An object's first key, perhaps within an array.
bool Recognizes(absl::string_view start) {
  start = absl::StripLeadingAsciiWhitespace(
      absl::StripPrefix(absl::StripLeadingAsciiWhitespace(start), "["));
  return absl::ConsumePrefix(&start, "{") &&
         absl::StartsWith(absl::StripLeadingAsciiWhitespace(start), "\"");
}

const InputFormatRegistration kJsonInput(
    {
        .name = "JSON",
        .summary = "Objects: one a line, in an array, or over several lines. Keys match columns in "
                   "any order and case, and a column "
                   "`\"motor.rpm\"` reaches into nested objects. A missing key is NULL.",
        .options = WithTimeOptions(
            {{.name = "one_per_line",
              .kind = OptionKind::kBoolean,
              .summary = "FALSE: objects are found by their braces. Default: detected."},
             TerminatorOption(),
             EncodingOption(),
             CsvOnlyOption("field_delimiter", OptionKind::kCharacter),
             CsvOnlyOption("allow_commas_in_strings", OptionKind::kBoolean)}),
        .file_endings = {".json", ".jsonl", ".ndjson"},
        .check_options = CheckTimeOptions,
        .check_columns = CheckTimeOptionsApply,
    },
    {.detect = Detect, .infer = Infer, .recognizes = Recognizes});

}  // namespace
}  // namespace nes
