#include "nes-connectors/csv/csv_records.h"

#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"

#include "nes-common/simd/scan.h"
#include "nes-common/suggestion.h"
#include "nes-connectors/csv/separator_index.h"
#include "nes-connectors/text/lines.h"
#include "nes-connectors/text/words.h"

namespace nes {
namespace {

// What the blocks of one input share.
struct Shared {
  CsvLayout layout;
  Schema schema;
  FieldConverter converter;
};

Text Trim(Text field) {
  const absl::string_view trimmed = absl::StripAsciiWhitespace(field.view());
  return {.data = trimmed.data(), .size = trimmed.size()};
}

class CsvRecords final : public Records {
 public:
  CsvRecords(const Shared& shared, Text bytes, FieldTable table, Arena& arena)
      : shared_(shared), bytes_(bytes), table_(table), arena_(arena) {}

  size_t size() const override { return table_.records; }
  size_t lines() const override { return table_.lines; }

  void Convert(size_t column, Selection records, ColumnData output,
               std::vector<uint32_t>& unread) override {
    const FieldConverter& converter = shared_.converter;
    const RawFields raw = FieldsOf(column);
    if (table_.has_quotes) {
      const auto unquoted = [raw, &arena = arena_](uint32_t record) {
        return Unquote(raw(record), arena);
      };
      converter.Convert(column, unquoted, records, output, arena_, unread);
    } else {
      converter.Convert(column, raw, records, output, arena_, unread);
    }
    const Column& declared = shared_.schema[column];
    if (declared.type != Type::kText) return;
    const bool trims = shared_.layout.shape.trims_text;
    for (const uint32_t record : trims ? records : Selection())
      output.As<Text>()[record] = ValueOf(Trim(raw(record)));
    if (!declared.nullable) return;
    // With its quotes, a field is no NULL text.
    for (const uint32_t record : records) {
      const Text field = trims ? Trim(raw(record)) : raw(record);
      if (field.size == 0 || (converter.has_null_values() && converter.IsListedAsNull(field)))
        output.SetNull(record);
    }
  }

  Flaw Judge(size_t column, uint32_t record) override {
    const Text raw = FieldsOf(column)(record);
    if (raw.size == 0) return Flaw::kNull;
    const Text value = ValueOf(raw);
    return shared_.converter.Judge(column, value, value.size != raw.size);
  }

  std::string Explain(size_t column, uint32_t record) override {
    const Text raw = FieldsOf(column)(record);
    const Text value = ValueOf(raw);
    return shared_.converter.Explain(column, value, value.size != raw.size);
  }

  size_t OffsetOf(uint32_t record) const override {
    return uint32_t{table_.bounds[record * table_.stride] + 1};
  }

  // A spreadsheet's last row may sum up the others.
  std::string Remark() const override {
    if (table_.records == 0 || !shared_.layout.shape.has_header) return "";
    const Text first =
        ValueOf(RawFields(bytes_, table_, shared_.layout.shape, 0)(table_.records - 1));
    if (!IsTotalWord(first.view())) return "";
    return absl::StrFormat(
        "A row begins with %s, and is read like any other. If it sums up the rest, set "
        "comment_prefix to that word.",
        Excerpt(first.view()));
  }

 private:
  RawFields FieldsOf(size_t column) const {
    return {bytes_, table_, shared_.layout.shape, shared_.layout.field_of_column[column]};
  }

  Text ValueOf(Text raw) const { return table_.has_quotes ? Unquote(raw, arena_) : raw; }

  const Shared& shared_;
  Text bytes_;
  FieldTable table_;
  Arena& arena_;
};

class CsvFormat final : public InputFormat {
 public:
  explicit CsvFormat(Shared shared) : shared_(std::move(shared)) {}

  size_t MeasureWholeRecords(absl::string_view bytes) const override {
    const bool has_quotes = syntax().has_quoting && absl::StrContains(bytes, '"');
    if (!has_quotes) return MeasureWithoutWaiting(bytes);
    const std::optional<size_t> size = MeasureOrderlyRecords(bytes, syntax());
    return size ? *size : MeasureCsvRecords(bytes, syntax());
  }

  size_t MeasureWithoutWaiting(absl::string_view bytes) const override {
    return bytes.rfind(syntax().terminator) + 1;
  }

  size_t MeasureFirstRecord(absl::string_view bytes) const override {
    return MeasureFirstCsvRecord(bytes, syntax());
  }

  void AppendPayload(absl::string_view payload, std::string& records) const override {
    records.append(payload.data(), payload.size());
    if (!payload.empty() && payload.back() != syntax().terminator) records += syntax().terminator;
  }

  size_t CountLines(absl::string_view bytes) const override {
    return CountBytes(bytes, LineEndFor(syntax().terminator));
  }

  std::unique_ptr<Records> Split(Text records, uint64_t /*position*/, Arena& arena,
                                 ReportBad report) const override {
    const FieldTable table = SplitIntoFields(WithoutFinalLineEnd(records, syntax().terminator),
                                             shared_.layout.shape, arena, report);
    return std::make_unique<CsvRecords>(shared_, records, table, arena);
  }

 private:
  const CsvSyntax& syntax() const { return shared_.layout.shape.syntax; }

  const Shared shared_;
};

}  // namespace

Text WithoutFinalLineEnd(Text records, char terminator) {
  absl::string_view bytes = records.view();
  if (terminator != '\n' && absl::ConsumeSuffix(&bytes, "\n") && terminator != '\r') {
    absl::ConsumeSuffix(&bytes, "\r");
  }
  return {.data = records.data, .size = bytes.size()};
}

std::unique_ptr<InputFormat> MakeCsvFormat(CsvLayout layout, Schema schema,
                                           FieldConverter converter) {
  return std::make_unique<CsvFormat>(
      Shared{std::move(layout), std::move(schema), std::move(converter)});
}

}  // namespace nes
