#include <memory>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"

#include "nes-common/conversion/utf8.h"
#include "nes-connectors/csv/field_table.h"
#include "nes-connectors/csv/header.h"
#include "nes-connectors/csv/quoting.h"
#include "nes-connectors/text/delimiters.h"
#include "nes-connectors/text/field_converter.h"
#include "nes-runtime/input/input_format.h"

namespace nes {
namespace {

// One column's fields, with their quotes if they have any.
struct RawFields {
  const char* bytes;
  const uint32_t* bounds;
  size_t stride;
  bool ends_line;  // So it may end in the carriage return of a CRLF.

  Text operator()(uint32_t record) const {
    const uint32_t begin = bounds[record * stride] + 1;
    uint32_t end = bounds[(record * stride) + 1];
    if (ends_line && end > begin && bytes[end - 1] == '\r') --end;
    return {.data = bytes + begin, .size = end - begin};
  }
};

// How one source's columns lie in its records.
struct Layout {
  Schema schema;
  FieldConverter converter;
  CsvShape shape;
  std::vector<size_t> field_of_column;
};

class CsvRecords final : public Records {
 public:
  CsvRecords(const Layout& layout, Text bytes, FieldTable table, Arena& arena)
      : layout_(layout), bytes_(bytes), table_(table), arena_(arena) {}

  size_t size() const override { return table_.records; }
  size_t line_feeds() const override { return table_.line_feeds; }

  void Convert(size_t column, Selection records, ColumnData output,
               std::vector<uint32_t>& unread) override {
    const Column& declared = layout_.schema[column];
    const RawFields raw = FieldsOf(column);
    if (table_.has_quotes) {
      const auto unquoted = [&](uint32_t record) {
        return Unquote(raw(record), arena_);
      };
      layout_.converter.Convert(declared.type, unquoted, records, output, unread);
    } else {
      layout_.converter.Convert(declared.type, raw, records, output, unread);
    }
    // Only an unquoted empty field is a NULL text.
    if (declared.type == Type::kText && declared.nullable) {
      std::ranges::copy_if(records, std::back_inserter(unread),
                           [&](uint32_t record) { return raw(record).size == 0; });
    }
  }

  Text Field(size_t column, uint32_t record) override {
    const Text raw = FieldsOf(column)(record);
    return table_.has_quotes ? Unquote(raw, arena_) : raw;
  }

  std::string Explain(size_t column, uint32_t record) override {
    return layout_.converter.Explain(layout_.schema[column], Field(column, record));
  }

  size_t OffsetOf(uint32_t record) const override {
    return uint32_t{table_.bounds[record * table_.stride] + 1};
  }

 private:
  RawFields FieldsOf(size_t column) const {
    const size_t field = layout_.field_of_column[column];
    return {
        .bytes = bytes_.data,
        .bounds = table_.bounds + field,
        .stride = table_.stride,
        .ends_line = field + 1 == layout_.shape.fields && layout_.shape.syntax.terminator == '\n'};
  }

  const Layout& layout_;
  Text bytes_;
  FieldTable table_;
  Arena& arena_;
};

class CsvInput final : public InputFormat {
 public:
  CsvInput(const Options& options, const Schema& schema)
      : layout_{.schema = schema, .converter = FieldConverter(options)} {
    if (options.Has("header")) has_header_ = options.GetBoolean("header");
    layout_.shape.syntax = {.delimiter = options.GetText("field_delimiter")[0],
                            .terminator = TerminatorOf(options).back(),
                            .has_quoting = options.GetBoolean("allow_commas_in_strings")};
    std::vector<size_t> in_order(schema.size());
    std::iota(in_order.begin(), in_order.end(), 0);
    Arrange({.fields = schema.size(), .field_of_column = in_order});
  }

  size_t MeasureWholeRecords(absl::string_view bytes) const override {
    return MeasureCsvRecords(bytes, syntax());
  }

  size_t MeasureWithoutWaiting(absl::string_view bytes) const override {
    return bytes.rfind(syntax().terminator) + 1;
  }

  absl::StatusOr<Preamble> ReadPreamble(Text records) override {
    absl::string_view rest = records.view();
    absl::ConsumePrefix(&rest, kByteOrderMark);
    const size_t blanks = rest.size() - absl::StripLeadingAsciiWhitespace(rest).size();
    if (blanks == rest.size()) return Preamble{.size = records.size, .is_complete = false};
    rest.remove_prefix(rest.substr(0, blanks).rfind(syntax().terminator) + 1);

    if (has_header_.value_or(true)) {
      const absl::string_view first = rest.substr(0, MeasureFirstCsvRecord(rest, syntax()));
      const absl::string_view names =
          first.back() == syntax().terminator ? first.substr(0, first.size() - 1) : first;
      NES_ASSIGN_OR_RETURN(std::optional<CsvHeader> header,
                           ReadCsvHeader(names, syntax(), layout_.schema, has_header_.has_value()));
      if (header) {
        Arrange(*std::move(header));
        layout_.shape.has_header = true;
        rest.remove_prefix(first.size());
      }
    }
    return Preamble{.size = records.size - rest.size()};
  }

  std::unique_ptr<Records> Split(Text records, Arena& arena, ReportBad report) const override {
    // An empty block may run while a later one's header is still changing the layout.
    FieldTable table;
    if (records.size > 0) {
      table = SplitIntoFields(WithoutFinalLineEnd(records), layout_.shape, arena, report);
    }
    return std::make_unique<CsvRecords>(layout_, records, table, arena);
  }

 private:
  const CsvSyntax& syntax() const { return layout_.shape.syntax; }

  // Editors end a file with a line end, even if something else ends its records.
  Text WithoutFinalLineEnd(Text records) const {
    const char terminator = syntax().terminator;
    absl::string_view bytes = records.view();
    if (terminator != '\n' && absl::ConsumeSuffix(&bytes, "\n") && terminator != '\r') {
      absl::ConsumeSuffix(&bytes, "\r");
    }
    return {.data = records.data, .size = bytes.size()};
  }

  void Arrange(CsvHeader header) {
    layout_.shape.fields = header.fields;
    layout_.shape.keeps_empty_lines = header.fields == 1 && layout_.schema[0].nullable;
    layout_.field_of_column = std::move(header.field_of_column);
    layout_.shape.syntax.lone_quote_field.reset();
    for (size_t column = 0; column < layout_.schema.size(); ++column) {
      const size_t field = layout_.field_of_column[column];
      if (field + 1 == header.fields && layout_.schema[column].type == Type::kChar) {
        layout_.shape.syntax.lone_quote_field = field;
      }
    }
  }

  Layout layout_;
  std::optional<bool> has_header_;  // Unless it is to be found out.
};

absl::Status CheckOptions(const Options& options) {
  NES_RETURN_IF_ERROR(CheckDelimitersDiffer(options));
  return CheckTimeOptions(options);
}

const InputFormatRegistration kCsvInput(
    {
        .name = "CSV",
        .summary = "RFC 4180, with LF or CRLF. A first line that names the declared columns is a "
                   "header, and they are then found by name, in any order and case.",
        .options = WithTimeOptions(
            {FieldDelimiterOption(),
             TerminatorOption(),
             {.name = "header",
              .kind = OptionKind::kBoolean,
              .summary = "TRUE: the first line is a header even if its names differ. FALSE: "
                         "it is data."},
             {.name = "allow_commas_in_strings",
              .kind = OptionKind::kBoolean,
              .default_value = "true",
              .summary =
                  "FALSE: a quote is a character like any other, and shields no delimiter."}}),
        .file_endings = {".csv"},
        .check_options = CheckOptions,
        .check_columns = CheckTimeOptionsApply,
    },
    [](const Options& options, const Schema& schema) -> std::unique_ptr<InputFormat> {
      return std::make_unique<CsvInput>(options, schema);
    });

}  // namespace
}  // namespace nes
