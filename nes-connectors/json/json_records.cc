#include "nes-connectors/json/json_records.h"

#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"

#include "nes-common/simd/scan.h"
#include "nes-common/suggestion.h"
#include "nes-connectors/text/lines.h"
#include "nes-connectors/text/values/field_converter.h"

namespace nes {
namespace {

// What the blocks of one input share.
struct Shared {
  JsonFraming framing;
  Schema schema;
  bool is_inferred = false;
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

Text Inside(Text string) { return {.data = string.data + 1, .size = string.size - 2}; }

// Any other value than a string serves as text the way it was written.
std::optional<Text> ReadText(Text raw, Arena& arena) {
  if (IsString(raw)) return DecodeJsonString(Inside(raw), arena);
  return raw.size == 0 ? std::nullopt : std::optional(raw);
}

class JsonRecords final : public Records {
 public:
  JsonRecords(const Shared& shared, Text bytes, MemberTable table, Arena& arena)
      : shared_(shared), bytes_(bytes), table_(std::move(table)), arena_(arena) {}

  size_t size() const override { return table_.size; }
  size_t lines() const override {
    return CountBytes(bytes_.view(), LineEndFor(shared_.framing.terminator));
  }
  size_t OffsetOf(uint32_t record) const override { return table_.records[record].begin; }

  void Convert(size_t column, Selection records, ColumnData output,
               std::vector<uint32_t>& unread) override {
    const Type type = shared_.schema[column].type;
    const RawValues raw = ValuesAt(shared_.paths.PathOf(column));
    if (type == Type::kText) {
      ConvertTexts(raw, records, output, unread);
    } else if (type == Type::kJson) {
      shared_.converter.Convert(column, raw, records, output, arena_, unread);
    } else {
      const auto unwrapped = [raw, &arena = arena_](uint32_t record) {
        const Text value = raw(record);
        return value.data[0] == '"' ? Unwrap(value, arena) : value;
      };
      shared_.converter.Convert(column, unwrapped, records, output, arena_, unread);
    }
  }

  Flaw Judge(size_t column, uint32_t record) override {
    const Text raw = ValuesAt(shared_.paths.PathOf(column))(record);
    if (raw.size == 0) return Flaw::kNull;
    return shared_.converter.Judge(column, Unwrap(raw, arena_), /*is_quoted=*/true);
  }

  std::string Explain(size_t column, uint32_t record) override {
    const std::string& name = shared_.schema[column].name.spelling;
    const Text raw = ValuesAt(shared_.paths.PathOf(column))(record);
    if (raw.size == 0)
      return absl::StrFormat("`%s` is missing or null, but is declared NOT NULL.", name);
    if (!ReadText(raw, arena_)) {
      return absl::StrFormat("`%s` has %s, with an escape that is not valid in JSON.", name,
                             Excerpt(raw.view()));
    }
    return shared_.converter.Explain(column, Unwrap(raw, arena_), /*is_quoted=*/true);
  }

  std::string Remark() const override {
    if (!shared_.is_inferred) return "";
    const std::string key = table_.stray_key.empty() ? FindStrayValue() : table_.stray_key;
    if (key.empty()) return "";
    return absl::StrFormat(
        "The key %s has values that no column reads, since the first rows lacked them. To read "
        "them, declare the columns.",
        Excerpt(key));
  }

 private:
  RawValues ValuesAt(KeyPaths::Path path) const {
    return {.bytes = bytes_.data, .values = table_.values + path, .stride = shared_.paths.size()};
  }

  void ConvertTexts(RawValues raw, Selection records, ColumnData output,
                    std::vector<uint32_t>& unread) const {
    const bool has_escapes = absl::StrContains(bytes_.view(), '\\');
    for (const uint32_t record : records) {
      const Text value = raw(record);
      const std::optional<Text> text =
          IsString(value) && !has_escapes ? Inside(value) : ReadText(value, arena_);
      output.As<Text>()[record] = text.value_or(Text());
      if (text) continue;
      if (value.size == 0 && output.validity != nullptr) {
        output.SetNull(record);
      } else {
        unread.push_back(record);
      }
    }
  }

  // A key that has something else where the columns reach into an object.
  std::string FindStrayValue() const {
    for (KeyPaths::Path path = 0; path < shared_.paths.size(); ++path) {
      if (shared_.paths.IsColumn(path)) continue;
      for (uint32_t record = 0; record < table_.size; ++record) {
        const Text value = ValuesAt(path)(record);
        if (value.size > 0 && value.data[0] != '{') return shared_.paths.NameOf(path);
      }
    }
    return "";
  }

  const Shared& shared_;
  Text bytes_;
  MemberTable table_;
  Arena& arena_;
};

class JsonFormat final : public InputFormat {
 public:
  explicit JsonFormat(Shared shared) : shared_(std::move(shared)) {}

  size_t MeasureWholeRecords(absl::string_view bytes) const override {
    return shared_.framing.MeasureWholeRecords(bytes);
  }

  size_t MeasureFirstRecord(absl::string_view bytes) const override {
    return shared_.framing.MeasureFirstRecord(bytes);
  }

  void AppendPayload(absl::string_view payload, std::string& records) const override {
    shared_.framing.AppendAsLines(payload, records);
  }

  size_t CountLines(absl::string_view bytes) const override {
    return CountBytes(bytes, LineEndFor(shared_.framing.terminator));
  }

  std::unique_ptr<Records> Split(Text records, uint64_t /*position*/, Arena& arena,
                                 ReportBad report) const override {
    MemberTable table = FindMembers(records, shared_.framing.ListRecords(records, arena),
                                    shared_.paths, arena, report);
    return std::make_unique<JsonRecords>(shared_, records, std::move(table), arena);
  }

 private:
  const Shared shared_;
};

}  // namespace

Text Unwrap(Text raw, Arena& arena) {
  return IsString(raw) ? ReadText(raw, arena).value_or(raw) : raw;
}

std::unique_ptr<InputFormat> MakeJsonFormat(JsonFraming framing, const Expectation& expected,
                                            std::vector<Spelling> spellings) {
  return std::make_unique<JsonFormat>(Shared{framing, expected.schema, expected.is_inferred,
                                             KeyPaths(expected.schema),
                                             FieldConverter(expected, std::move(spellings))});
}

}  // namespace nes
