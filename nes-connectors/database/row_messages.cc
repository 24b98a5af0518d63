#include "nes-connectors/database/row_messages.h"

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

#include "nes-common/conversion/utf8.h"
#include "nes-runtime/message.h"

namespace nes {
namespace {

void AppendValue(Type type, absl::string_view text, std::string& json);

// Takes one element off PostgreSQL's text of an array, and the comma after it.
std::optional<std::string> TakeElement(absl::string_view& text) {
  const bool is_quoted = absl::ConsumePrefix(&text, "\"");
  std::string element;
  for (; !text.empty() && text[0] != (is_quoted ? '"' : ','); text.remove_prefix(1)) {
    if (text[0] == '\\' && text.size() > 1) text.remove_prefix(1);
    element += text[0];
  }
  absl::ConsumePrefix(&text, "\"");
  absl::ConsumePrefix(&text, ",");
  return !is_quoted && element == "NULL" ? std::nullopt : std::optional(element);
}

void AppendArray(Type element_type, absl::string_view elements, std::string& json) {
  json += '[';
  while (!elements.empty()) {
    const std::optional<std::string> element = TakeElement(elements);
    if (element) AppendValue(element_type, *element, json);
    absl::StrAppend(&json, element ? "" : "null", elements.empty() ? "" : ",");
  }
  json += ']';
}

// A string serves for a value of any plain type.
void AppendValue(Type type, absl::string_view text, std::string& json) {
  const bool is_flat_array =
      IsArray(type) && absl::StartsWith(text, "{") && !absl::StartsWith(text, "{{");
  if (is_flat_array) return AppendArray(ElementOf(type), text.substr(1, text.size() - 2), json);
  if (type == Type::kJson) return absl::StrAppend(&json, text);
  if (type == Type::kBoolean && (text == "t" || text == "1")) return absl::StrAppend(&json, "true");
  if (type == Type::kBoolean && (text == "f" || text == "0"))
    return absl::StrAppend(&json, "false");
  if (type == Type::kTimestamp) absl::ConsumeSuffix(&text, "+00");
  AppendJsonString(text, json);
}

}  // namespace

RowMessages::RowMessages(absl::Span<const Name> names, std::vector<DatabaseColumn> columns)
    : columns_(std::move(columns)) {
  for (const Name& name : names) {
    std::string prefix = prefixes_.empty() ? "{" : ",";
    AppendJsonString(name.spelling, prefix);
    prefixes_.push_back(prefix + ":");
  }
}

void RowMessages::Append(absl::Span<const Field> fields,
                         absl::Span<const absl::string_view> attributes,
                         std::string& messages) const {
  std::string json;
  for (size_t column = 0; column < columns_.size(); ++column) {
    absl::StrAppend(&json, prefixes_[column], fields[column] ? "" : "null");
    if (fields[column]) AppendValue(columns_[column].type, *fields[column], json);
  }
  AppendMessage(json + "}", attributes, messages);
}

}  // namespace nes
