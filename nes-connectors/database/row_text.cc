#include "nes-connectors/database/row_text.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

#include "nes-common/conversion/printing/print_value.h"
#include "nes-common/conversion/utf8.h"
#include "nes-common/simd/scan.h"
#include "nes-common/status.h"
#include "nes-connectors/text/row_writer.h"

namespace nes {
namespace {

constexpr absl::string_view kNull = "\\N";
constexpr absl::string_view kSpecial = "\\\t\n\r";
constexpr absl::string_view kEscapes = "\\tnr";

bool IsSpecial(char byte) { return byte == '\\' || byte == '\t' || byte == '\n' || byte == '\r'; }

void AppendEscaped(absl::string_view value, std::string& output) {
  for (const char byte : value) {
    if (IsSpecial(byte)) output += '\\';
    output += IsSpecial(byte) ? kEscapes[kSpecial.find(byte)] : byte;
  }
}

std::string Unescape(absl::string_view text) {
  std::string value;
  for (size_t index = 0; index < text.size(); ++index) {
    const size_t escape = text[index] == '\\' && index + 1 < text.size()
                              ? kEscapes.find(text[++index])
                              : kEscapes.size();
    value += escape < kEscapes.size() ? kSpecial[escape] : text[index];
  }
  return value;
}

std::vector<std::string> SeparatorsOf(const Schema& schema) {
  std::vector<std::string> separators(schema.size(), "\t");
  separators[0].clear();
  return separators;
}

class RowText final : public OutputFormat {
 public:
  explicit RowText(Schema schema)
      : schema_(std::move(schema)), writer_(SeparatorsOf(schema_), "\n", kNull) {}

  std::string Header() const override { return ""; }

  void Encode(const Batch& batch, Arena& arena, std::string& output) const override {
    const auto print = [&](size_t column, size_t first, absl::Span<Text> texts) {
      const Type type = schema_[column].type;
      PrintColumn(type, FloatStyle::kShortest, batch.columns[column], first, texts, arena);
      if (!IsStoredAsText(type) && type != Type::kChar) return;
      for (Text& text : texts) {
        if (std::ranges::none_of(text.view(), IsSpecial)) continue;
        std::string escaped;
        AppendEscaped(text.view(), escaped);
        text = arena.Copy(escaped);
      }
    };
    writer_.Append(batch, print, arena, output);
  }

 private:
  const Schema schema_;
  const RowWriter writer_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<OutputFormat>> EncodeAsRowText(
    std::unique_ptr<OutputFormat> /*unused*/, const Options& options, const Schema& schema) {
  NES_RETURN_IF_ERROR(FindListedColumns(options, kTableKey, schema).status());
  return std::make_unique<RowText>(schema);
}

RowFields TakeRow(absl::string_view& rows) {
  const absl::string_view line = rows.substr(0, rows.find('\n'));
  rows.remove_prefix(std::min(line.size() + 1, rows.size()));
  RowFields values;
  for (const absl::string_view text : absl::StrSplit(line, '\t'))
    values.push_back(text == kNull ? std::nullopt : std::optional(Unescape(text)));
  return values;
}

void AppendRow(const RowFields& values, std::string& rows) {
  for (const std::optional<std::string>& value : values) {
    if (value) AppendEscaped(*value, rows);
    absl::StrAppend(&rows, value ? "" : kNull, &value == &values.back() ? "\n" : "\t");
  }
}

bool IsCleanText(absl::string_view bytes) {
  if (bytes.find('\0') != absl::string_view::npos) return false;
  for (size_t length = 0; !bytes.empty(); bytes.remove_prefix(length)) {
    length = static_cast<signed char>(bytes[0]) > 0 ? 1 : CharacterLength(bytes);
    if (length == 0) return false;
  }
  return true;
}

std::string CleanText(absl::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const size_t length = bytes[0] == '\0' ? 0 : CharacterLength(bytes);
    absl::StrAppend(&text, length == 0 ? "\xEF\xBF\xBD" : bytes.substr(0, length));
    bytes.remove_prefix(std::max<size_t>(length, 1));
  }
  return text;
}

}  // namespace nes
