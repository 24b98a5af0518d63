#include "nes-connectors/csv/detection/schema_inference.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

#include "nes-common/status.h"
#include "nes-connectors/csv/detection/header.h"
#include "nes-connectors/csv/detection/sample_table.h"
#include "nes-connectors/csv/detection/table_search.h"

namespace nes {
namespace {

Schema NameColumns(const FoundTable& table) {
  std::vector<Name> names = table.header == nullptr ? std::vector<Name>() : NamesIn(*table.header);
  names.resize(table.fields);
  Schema schema;
  UniqueNames unique;
  for (const Name& name : names) {
    const Name wanted = name.spelling.empty() ? Name{DefaultNameOf(schema.size()), true} : name;
    schema.push_back({.name = unique.Claim(wanted), .nullable = true});
  }
  return schema;
}

class TypeInference {
 public:
  TypeInference(const SampleTable& table, const Options& options)
      : table_(table), options_(options), timestamps_(options) {
    if (options.Has("null_values"))
      null_values_ = absl::StrSplit(options.GetText("null_values"), '|');
  }

  // With FLOAT64 for any numbers.
  Type FindKind(size_t field) {
    KindGuess guess;
    std::set<std::string> null_words;
    for (uint32_t record = 0; record < table_.size(); ++record) {
      const Cell cell = CellAt(record, field);
      guess.Add(cell.kind, cell.value);
      if (cell.kind == ValueKind::kNull && !Trimmed(cell).empty())
        null_words.emplace(Trimmed(cell));
    }
    (guess.type() == Type::kText || guess.type() == Type::kNull ? words_in_text_ : words_for_null_)
        .merge(null_words);
    return guess.type();
  }

  Type FindNumber(size_t field, const Spelling& spelling) const {
    NumberGuess guess(spelling.decimal_mark);
    for (uint32_t record = 0; record < table_.size(); ++record) {
      const Cell cell = CellAt(record, field);
      if (cell.kind == ValueKind::kNumber) guess.Add(cell.value);
    }
    return guess.type();
  }

  // In text, NA may be Namibia. It counts as NULL only if the other columns use it so.
  Options::Values NeededOptions() const {
    std::set<std::string> words = words_for_null_;
    for (const char* certain : {"NULL", "null", "\\N"}) {
      if (words_in_text_.contains(certain)) words.insert(certain);
    }
    const bool concerns_text = std::ranges::any_of(
        words, [&](const std::string& word) { return words_in_text_.contains(word); });
    if (!concerns_text || options_.Has("null_values")) return {};
    return {{"null_values", absl::StrJoin(words, "|")}};
  }

 private:
  static absl::string_view Trimmed(const Cell& cell) {
    return absl::StripAsciiWhitespace(cell.value.view());
  }

  Cell CellAt(uint32_t record, size_t field) const {
    Cell cell = table_.At(record, field);
    const bool is_listed =
        !null_values_.empty() && null_values_.contains(std::string(Trimmed(cell)));
    cell.kind = is_listed
                    ? ValueKind::kNull
                    : KindOf(cell.value, cell.is_quoted || !null_values_.empty(), timestamps_);
    return cell;
  }

  const SampleTable& table_;
  const Options& options_;
  const TimestampReader timestamps_;
  std::set<std::string> null_values_;
  std::set<std::string> words_for_null_;
  std::set<std::string> words_in_text_;
};

CsvShape ShapeOf(const FoundTable& table, const Options& options) {
  return {.syntax = table.opening->syntax,
          .fields = table.fields,
          .has_header = table.header != nullptr,
          .allows_trailing_delimiters = true,
          .skips_empty_rows = true,
          .comment_prefix = CommentPrefixOf(options),
          .may_start_like_comment = !options.Has("comment_prefix"),
          .repeated_header = table.header == nullptr ? "" : std::string(table.header->line)};
}

}  // namespace

absl::StatusOr<Inference> InferCsvSchema(const Sample& sample, const Options& options) {
  Arena arena;
  const std::vector<Opening> openings = SplitOpenings(sample, options, arena);
  NES_ASSIGN_OR_RETURN(const FoundTable found, FindTable(openings, options));
  if (found.fields == 0) return Inference();
  if (absl::StrContains(found.opening->rows.front().line, '\0')) {
    return InvalidInput("This is not plain text. Unpack the file, or set its encoding or format.");
  }
  const CsvShape shape = ShapeOf(found, options);
  const SampleTable table(sample, found.data_begin, shape, arena);

  Schema schema = NameColumns(found);
  std::vector<size_t> fields(schema.size());
  std::iota(fields.begin(), fields.end(), 0);
  TypeInference inference(table, options);
  for (const size_t field : fields) schema[field].type = inference.FindKind(field);
  const std::vector<Spelling> spellings =
      table.Survey(schema, fields).Conclude(UsualSpelling(shape, options));
  for (const size_t field : fields) {
    Column& column = schema[field];
    if (column.type != Type::kFloat64) continue;
    column.type = HoldsEpochTime(column.name.spelling, options)
                      ? Type::kTimestamp
                      : inference.FindNumber(field, spellings[field]);
  }
  return Inference{.schema = std::move(schema), .options = inference.NeededOptions()};
}

}  // namespace nes
