#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-connectors/json/json_inference.h"
#include "nes-connectors/json/json_records.h"
#include "nes-connectors/text/delimiters.h"
#include "nes-connectors/text/lines.h"
#include "nes-connectors/text/values/timestamp_reader.h"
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

std::vector<Text> RecordsOf(const Sample& sample, const MemberTable& table, size_t most) {
  std::vector<Text> records;
  records.reserve(std::min(table.size, most));
  for (const Extent record : absl::MakeSpan(table.records, std::min(table.size, most))) {
    records.push_back({.data = sample.bytes.data + record.begin, .size = record.size});
  }
  return records;
}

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
  if (absl::StartsWith(start, "[") && (!by_brace.first_fault || by_line.table.size == 0))
    return by_brace;
  if (by_brace.table.size > 0 && !by_brace.first_fault) return by_brace;
  // Both have faults. A line within an object may be an object too, so those count for less.
  if (by_brace.table.size > 2 * by_line.table.size) return by_brace;
  return by_line;
}

// On a live source, what seems broken so far may be the start of an object over several lines, and
// a lone object may yet be followed by a line end.
Detection::Certainty CertaintyOf(const Reading& reading, const Sample& sample) {
  using enum Detection::Certainty;
  const absl::string_view bytes = sample.bytes.view();
  if (!reading.framing.is_by_line)
    return reading.table.size > 1 || absl::StrContains(bytes, '\n') ? kFull : kFair;
  const bool ends_within_object =
      JsonFraming{reading.framing.terminator, false}.MeasureWholeRecords(bytes) < bytes.rfind('\n');
  return reading.table.size == 0 || (reading.first_fault && ends_within_object) ? kNone : kFull;
}

// A column that no record has, beside a key that is nearly its name, is most likely misspelled.
std::vector<std::string> FindMisspellings(const Sample& sample, const MemberTable& table,
                                          const KeyPaths& paths, const Expectation& expected) {
  std::vector<std::string> warnings;
  if (table.stray_key.empty() || expected.is_inferred) return warnings;
  const std::vector<std::string> keys =
      Spellings(NamesOf(InferJsonSchema(RecordsOf(sample, table, 10), expected.options)));
  for (size_t column = 0; column < expected.schema.size(); ++column) {
    size_t record = 0;
    while (record < table.size &&
           table.values[(record * paths.size()) + paths.PathOf(column)].begin == 0)
      ++record;
    if (record < table.size) continue;
    const std::string& name = expected.schema[column].name.spelling;
    const auto extends = [&](const std::string& key) {
      return name.size() > 2 && absl::StartsWith(EssenceOf(key), EssenceOf(name));
    };
    const auto longer = std::ranges::find_if(keys, extends);
    if (const auto key = longer == keys.end() ? ClosestMatch(name, keys) : *longer) {
      warnings.push_back(absl::StrFormat(
          "Its first records have no key `%s`, so that column is NULL there. Did you mean %s?",
          name, Excerpt(*key)));
    }
  }
  return warnings;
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
  const Reading reading = expected.framing == Framing::kMessages
                              ? Reading(sample, JsonFraming(), paths, arena)
                              : ChooseFraming(sample, expected.options, paths, arena);
  const SpellingSurvey survey = SurveyTimes(sample, reading.table, paths, expected.schema, arena);
  const Spelling usual{.decimal_mark = '.'};
  Detection detection{.format = MakeJsonFormat(reading.framing, expected, survey.Conclude(usual)),
                      .certainty = CertaintyOf(reading, sample),
                      .guesses = survey.Describe(usual, expected.options),
                      .warnings = FindMisspellings(sample, reading.table, paths, expected)};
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
  return Inference{.schema = InferJsonSchema(RecordsOf(sample, reading.table, SIZE_MAX), options)};
}

// An object's first key, perhaps within an array. Or mostly objects, among a device's other output.
bool Recognizes(absl::string_view start) {
  const std::vector<absl::string_view> lines =
      absl::StrSplit(start.substr(0, 4096), '\n', absl::SkipWhitespace());
  const auto is_object = [](absl::string_view line) {
    return absl::StartsWith(line, "{\"");
  };
  if (2 * std::ranges::count_if(lines, is_object) > std::ssize(lines)) return true;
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
