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
#include "nes-runtime/input/convert_fields.h"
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
      ConvertFields(declared.type, unquoted, records, output, unread);
    } else {
      ConvertFields(declared.type, raw, records, output, unread);
    }
    // Only an unquoted empty field is a NULL text.
    if (declared.type == Type::kText && declared.nullable) {
      std::ranges::copy_if(records, std::back_inserter(unread),
                           [&](uint32_t record) { return raw(record).size == 0; });
    }
  }

  Text Field(size_t column, uint32_t record) override {
    return Unquote(FieldsOf(column)(record), arena_);
  }

  size_t OffsetOf(uint32_t record) const override {
    return uint32_t{table_.bounds[record * table_.stride] + 1};
  }

 private:
  RawFields FieldsOf(size_t column) const {
    const size_t field = layout_.field_of_column[column];
    return {.bytes = bytes_.data,
            .bounds = table_.bounds + field,
            .stride = table_.stride,
            .ends_line = field + 1 == layout_.shape.fields};
  }

  const Layout& layout_;
  Text bytes_;
  FieldTable table_;
  Arena& arena_;
};

class CsvInput final : public InputFormat {
 public:
  CsvInput(const Options& options, const Schema& schema) : layout_{.schema = schema} {
    if (options.Has("header")) has_header_ = options.GetBoolean("header");
    layout_.shape.delimiter = options.GetText("field_delimiter")[0];
    std::vector<size_t> in_order(schema.size());
    std::iota(in_order.begin(), in_order.end(), 0);
    Arrange({.fields = schema.size(), .field_of_column = in_order});
  }

  size_t MeasureWholeRecords(absl::string_view bytes) const override {
    return MeasureCsvRecords(bytes, layout_.shape.delimiter);
  }

  size_t MeasureWithoutWaiting(absl::string_view bytes) const override {
    return bytes.rfind('\n') + 1;
  }

  absl::StatusOr<Preamble> ReadPreamble(Text records) override {
    const char delimiter = layout_.shape.delimiter;
    absl::string_view rest = records.view();
    absl::ConsumePrefix(&rest, kByteOrderMark);
    const size_t blanks = rest.size() - absl::StripLeadingAsciiWhitespace(rest).size();
    if (blanks == rest.size()) return Preamble{.size = records.size, .is_complete = false};
    rest.remove_prefix(rest.substr(0, blanks).rfind('\n') + 1);

    if (has_header_.value_or(true)) {
      const absl::string_view first = rest.substr(0, MeasureFirstCsvRecord(rest, delimiter));
      NES_ASSIGN_OR_RETURN(
          std::optional<CsvHeader> header,
          ReadCsvHeader(first, delimiter, layout_.schema, has_header_.has_value()));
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
    const FieldTable table =
        records.size == 0 ? FieldTable() : SplitIntoFields(records, layout_.shape, arena, report);
    return std::make_unique<CsvRecords>(layout_, records, table, arena);
  }

 private:
  void Arrange(CsvHeader header) {
    layout_.shape.fields = header.fields;
    layout_.shape.keeps_empty_lines = header.fields == 1 && layout_.schema[0].nullable;
    layout_.field_of_column = std::move(header.field_of_column);
  }

  Layout layout_;
  std::optional<bool> has_header_;  // Unless it is to be found out.
};

const InputFormatRegistration kCsvInput(
    {
        .name = "CSV",
        .summary = "RFC 4180, with LF or CRLF. A first line that names the declared columns is a "
                   "header, and they are then found by name, in any order and case.",
        .options = {{.name = "field_delimiter",
                     .kind = OptionKind::kCharacter,
                     .default_value = ",",
                     .summary = "What separates fields."},
                    {.name = "header",
                     .kind = OptionKind::kBoolean,
                     .summary = "TRUE: the first line is a header even if its names differ. FALSE: "
                                "it is data."}},
        .file_endings = {".csv"},
    },
    [](const Options& options, const Schema& schema) -> std::unique_ptr<InputFormat> {
      return std::make_unique<CsvInput>(options, schema);
    });

}  // namespace
}  // namespace nes
