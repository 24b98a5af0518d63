#include <memory>
#include <optional>
#include <type_traits>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"

#include "nes-common/conversion/utf8.h"
#include "nes-connectors/json/member_table.h"
#include "nes-connectors/text/delimiters.h"
#include "nes-connectors/text/field_converter.h"
#include "nes-connectors/text/scaled_decimal.h"
#include "nes-runtime/input/input_format.h"

namespace nes {
namespace {

// What the blocks of one source share.
struct Layout {
  Schema schema;
  KeyPaths paths;
  FieldConverter converter;
};

// One column's values, as they were written.
struct RawValues {
  const char* bytes;
  const Extent* values;
  size_t stride;

  Text operator()(uint32_t record) const {
    const Extent value = values[record * stride];
    return {.data = bytes + value.begin, .size = value.size};
  }
};

bool IsString(Text raw) { return raw.size > 0 && raw.data[0] == '"'; }

std::optional<Text> DecodeString(Text raw, Arena& arena) {
  return DecodeJsonString({.data = raw.data + 1, .size = raw.size - 2}, arena);
}

// A string with a bad escape keeps its quotes, so that it converts to no type.
Text Unwrap(Text raw, Arena& arena) {
  return IsString(raw) ? DecodeString(raw, arena).value_or(raw) : raw;
}

// Any other value than a string serves as text the way it was written.
std::optional<Text> ReadText(Text raw, Arena& arena) {
  if (IsString(raw)) return DecodeString(raw, arena);
  return raw.size == 0 ? std::nullopt : std::optional(raw);
}

class JsonRecords final : public Records {
 public:
  JsonRecords(const Layout& layout, Text bytes, MemberTable table, Arena& arena)
      : layout_(layout), bytes_(bytes), table_(table), arena_(arena) {}

  size_t size() const override { return table_.size; }
  size_t line_feeds() const override { return table_.line_feeds; }
  size_t OffsetOf(uint32_t record) const override { return table_.records[record].begin; }

  void Convert(size_t column, Selection records, ColumnData output,
               std::vector<uint32_t>& unread) override {
    const Type type = layout_.schema[column].type;
    const RawValues raw = ValuesOf(column);
    if (type == Type::kText) {
      for (const uint32_t record : records) {
        const std::optional<Text> text = ReadText(raw(record), arena_);
        output.As<Text>()[record] = text.value_or(Text());
        if (!text) unread.push_back(record);
      }
      return;
    }
    const auto unwrapped = [raw, &arena = arena_](uint32_t record) {
      return Unwrap(raw(record), arena);
    };
    const size_t unread_before = unread.size();
    layout_.converter.Convert(type, unwrapped, records, output, unread);
    if (!IsInteger(type)) return;
    const auto is_whole = [&](uint32_t record) {
      return ConvertWholeDecimal(type, unwrapped(record), output, record);
    };
    const auto first = unread.begin() + static_cast<ptrdiff_t>(unread_before);
    unread.erase(std::remove_if(first, unread.end(), is_whole), unread.end());
  }

  Text Field(size_t column, uint32_t record) override {
    return Unwrap(ValuesOf(column)(record), arena_);
  }

  std::string Explain(size_t column, uint32_t record) override {
    const Column& declared = layout_.schema[column];
    const Text raw = ValuesOf(column)(record);
    if (raw.size == 0) {
      return absl::StrFormat("`%s` is missing or null, but is declared NOT NULL.",
                             declared.name.spelling);
    }
    if (!ReadText(raw, arena_)) {
      return absl::StrFormat("`%s` has %s, with an escape that is not valid in JSON.",
                             declared.name.spelling, Excerpt(raw.view()));
    }
    return layout_.converter.Explain(declared, Field(column, record));
  }

 private:
  RawValues ValuesOf(size_t column) const {
    return {.bytes = bytes_.data,
            .values = table_.values + layout_.paths.PathOf(column),
            .stride = layout_.paths.size()};
  }

  // JSON has one type of number, so writers may give 3.0 or 1e3 for an integer.
  static bool ConvertWholeDecimal(Type type, Text field, ColumnData output, uint32_t record) {
    const std::optional<ScaledDecimal> number = ParseScaledDecimal(field.view(), 0);
    if (!number || number->has_fraction) return false;
    return DispatchOnStorage(type, [&]<typename Stored>() {
      if constexpr (std::is_integral_v<Stored>) {
        const std::optional<Stored> value = number->As<Stored>();
        output.As<Stored>()[record] = value.value_or(0);
        return value.has_value();
      }
      return false;
    });
  }

  const Layout& layout_;
  Text bytes_;
  MemberTable table_;
  Arena& arena_;
};

// Other layouts of JSON would make every record a bad one, or worse, only some.
absl::Status CheckFirstRecord(absl::string_view record) {
  if (absl::StartsWith(record, "\xFF\xFE") || absl::StartsWith(record, "\xFE\xFF")) {
    return InvalidInput("The data is in UTF-16. Save it as UTF-8.");
  }
  if (absl::StartsWith(record, "[")) {
    return InvalidInput(
        "The data is a JSON array, but must be one object a line. `jq -c '.[]'` converts it.");
  }
  if (record == "{") {
    return InvalidInput(
        "The first JSON object spans several lines, but the data must be one object a line. `jq -c "
        ".` converts it.");
  }
  return absl::OkStatus();
}

class JsonInput final : public InputFormat {
 public:
  JsonInput(const Options& options, const Schema& schema)
      : layout_{.schema = schema, .paths = KeyPaths(schema), .converter = FieldConverter(options)},
        terminator_(TerminatorOf(options).back()) {}

  size_t MeasureWholeRecords(absl::string_view bytes) const override {
    return bytes.rfind(terminator_) + 1;
  }

  size_t MeasureWithoutWaiting(absl::string_view bytes) const override {
    return MeasureWholeRecords(bytes);
  }

  absl::StatusOr<Preamble> ReadPreamble(Text records) override {
    const absl::string_view rest =
        absl::StripLeadingAsciiWhitespace(absl::StripPrefix(records.view(), kByteOrderMark));
    const absl::string_view first = rest.substr(0, rest.find(terminator_));
    NES_RETURN_IF_ERROR(CheckFirstRecord(absl::StripTrailingAsciiWhitespace(first)));
    return Preamble{.size = records.size - rest.size(), .is_complete = !rest.empty()};
  }

  std::unique_ptr<Records> Split(Text records, Arena& arena, ReportBad report) const override {
    const MemberTable table = FindMembers(records, terminator_, layout_.paths, arena, report);
    return std::make_unique<JsonRecords>(layout_, records, table, arena);
  }

 private:
  Layout layout_;
  char terminator_;
};

const InputFormatRegistration kJsonInput(
    {
        .name = "JSON",
        .summary = "One object a line. Keys match columns in any order and case, and a column "
                   "`\"motor.rpm\"` reaches into nested objects. A missing key is NULL.",
        .options = WithTimeOptions(
            {TerminatorOption(), CsvOnlyOption("field_delimiter", OptionKind::kCharacter),
             CsvOnlyOption("allow_commas_in_strings", OptionKind::kBoolean)}),
        .file_endings = {".json", ".jsonl", ".ndjson"},
        .check_options = CheckTimeOptions,
        .check_columns = CheckTimeOptionsApply,
    },
    [](const Options& options, const Schema& schema) -> std::unique_ptr<InputFormat> {
      return std::make_unique<JsonInput>(options, schema);
    });

}  // namespace
}  // namespace nes
