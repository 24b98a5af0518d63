#include "nes-connectors/csv/detection/sample_table.h"

#include "absl/strings/str_format.h"

#include "nes-common/suggestion.h"
#include "nes-connectors/text/values/local_number.h"

namespace nes {

SampleTable::SampleTable(const Sample& sample, size_t begin, const CsvShape& shape, Arena& arena)
    : shape_(shape), arena_(arena) {
  bytes_ = {.data = sample.bytes.data + begin, .size = sample.bytes.size - begin};
  if (!sample.is_whole) bytes_.size = MeasureCsvRecords(bytes_.view(), shape.syntax);
  table_ = SplitIntoFields(WithoutFinalLineEnd(bytes_, shape.syntax.terminator), shape, arena,
                           [](size_t, auto /*reason*/) {});
}

Cell SampleTable::At(uint32_t record, size_t field) const {
  const Text raw = RawFields(bytes_, table_, shape_, field)(record);
  const Text value = table_.has_quotes ? Unquote(raw, arena_) : raw;
  return {.value = value, .is_quoted = value.size != raw.size};
}

SpellingSurvey SampleTable::Survey(const Schema& schema,
                                   const std::vector<size_t>& field_of_column) const {
  SpellingSurvey survey(schema);
  for (size_t column = 0; column < schema.size(); ++column) {
    for (uint32_t record = 0; record < size() && survey.IsOpen(column); ++record) {
      survey.Add(column, At(record, field_of_column[column]).value.view());
    }
  }
  return survey;
}

std::optional<std::string> SampleTable::ExplainText(const Column& column, size_t field,
                                                    const Options& options) const {
  constexpr size_t kClearMajority = 50;
  const TimestampReader timestamps(options);
  size_t values = 0;
  size_t texts = 0;
  absl::string_view example;
  for (uint32_t record = 0; record < size(); ++record) {
    const Cell cell = At(record, field);
    const ValueKind kind = KindOf(cell.value, cell.is_quoted, timestamps);
    values += kind == ValueKind::kNumber || kind == ValueKind::kTime ? 1 : 0;
    if (kind != ValueKind::kText) continue;
    if (LooksLikeIdentifier(cell.value.view()) || ++texts > values + kClearMajority)
      return std::nullopt;
    if (example.empty()) example = cell.value.view();
  }
  if (texts == 0 || values <= texts) return std::nullopt;
  return absl::StrFormat(
      "`%s` is read as text because of %s. If that stands for no value, set null_values; if its "
      "row is no data, skip_rows or comment_prefix.",
      column.name.spelling, Excerpt(example));
}

// Semicolons are what spreadsheets use where the comma is the decimal mark. Upstream's files, which
// have no header and name their delimiter, always have a point.
Spelling UsualSpelling(const CsvShape& shape, const Options& options) {
  if (options.Has("decimal_mark")) return {.decimal_mark = options.GetText("decimal_mark")[0]};
  const bool may_be_upstream = !shape.has_header && options.Has("field_delimiter");
  return {.trusts_point = shape.syntax.delimiter != ';' || may_be_upstream,
          .doubts_point_among_integers = shape.syntax.delimiter != ',' && !may_be_upstream};
}

}  // namespace nes
