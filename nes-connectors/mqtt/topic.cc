#include "nes-connectors/mqtt/topic.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

#include "nes-common/conversion/utf8.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-plan/connector.h"

namespace nes {
namespace {

// Fixed text, and the column after it if there is one.
struct Piece {
  std::string text;
  std::string column;
};

// The length of the first character, or 0 if a broker may drop a client for it.
size_t MeasureAllowedCharacter(absl::string_view text) {
  const size_t length = CharacterLength(text);
  if (length == 0) return 0;
  const char32_t code = DecodeCharacter(text.substr(0, length));
  const bool is_control = code < 0x20 || (code >= 0x7F && code <= 0x9F);
  const bool is_no_character = (code >= 0xFDD0 && code <= 0xFDEF) || (code & 0xFFFE) == 0xFFFE;
  return is_control || is_no_character ? 0 : length;
}

absl::StatusOr<std::vector<Piece>> SplitAtColumns(absl::string_view text) {
  std::vector<Piece> pieces(1);
  while (!text.empty()) {
    const size_t length = MeasureAllowedCharacter(text);
    const size_t close = text.find('}');
    if (length == 0) return InvalidInput("A topic must be UTF-8, without control characters.");
    if (absl::StartsWith(text, "{{") || absl::StartsWith(text, "}}")) {
      pieces.back().text += text[0];
      text.remove_prefix(2);
    } else if (text[0] != '{' && text[0] != '}') {
      pieces.back().text += std::string(text.substr(0, length));
      text.remove_prefix(length);
    } else if (close != absl::string_view::npos && close > 1) {
      pieces.back().column = std::string(text.substr(1, close - 1));
      pieces.emplace_back();
      text.remove_prefix(close + 1);
    } else {
      return InvalidInput(
          "In a topic, braces go around a column, as in 'plant/{site}'. Double any other.");
    }
  }
  return pieces;
}

void AppendEscaped(absl::string_view value, std::string& topic) {
  while (!value.empty()) {
    const size_t length = absl::StrContains("/+#%$", value[0]) ? 0 : MeasureAllowedCharacter(value);
    if (length == 0) absl::StrAppendFormat(&topic, "%%%02X", static_cast<uint8_t>(value[0]));
    topic.append(value.begin(), value.begin() + length);
    value.remove_prefix(std::max<size_t>(length, 1));
  }
}

}  // namespace

absl::StatusOr<TopicPattern> TopicPattern::Parse(absl::string_view text) {
  TopicPattern pattern;
  const std::vector<absl::string_view> levels = absl::StrSplit(text, '/');
  // Messages come without the prefix of a shared subscription.
  const size_t first = levels[0] == "$share" ? 2 : 0;
  for (size_t level = 0; level < levels.size(); ++level) {
    NES_ASSIGN_OR_RETURN(const std::vector<Piece> pieces, SplitAtColumns(levels[level]));
    const std::string& fixed = pieces[0].text;
    const bool is_column =
        pieces.size() == 2 && fixed.empty() && pieces[1].text.empty() && level >= first;
    const bool is_wildcard = fixed == "+" || (fixed == "#" && level + 1 == levels.size());
    if (!is_column &&
        (pieces.size() > 1 || (!is_wildcard && fixed.find_first_of("+#") != std::string::npos))) {
      return InvalidInput(
          "In a topic, + or a {column} is a whole level, and # the whole last one. %s is neither.",
          Excerpt(levels[level]));
    }
    absl::StrAppend(&pattern.filter, level == 0 ? "" : "/", is_column ? "+" : fixed);
    if (!is_column) continue;
    pattern.columns.push_back(pieces[0].column);
    pattern.levels.push_back(level - first);
  }
  return pattern;
}

absl::Status CheckOutputTopic(absl::string_view text) {
  if (text.find_first_of("+#") == absl::string_view::npos) return SplitAtColumns(text).status();
  return InvalidInput(
      "A sink's topic takes no wildcards. To vary it, name a column, as in 'alarms/{site}'.");
}

absl::StatusOr<AttributeWriter> WriteTopic(absl::string_view text, const Schema& schema) {
  NES_ASSIGN_OR_RETURN(const std::vector<Piece> pieces, SplitAtColumns(text));
  std::vector<AttributeWriter> values;
  for (size_t index = 0; index + 1 < pieces.size(); ++index) {
    const absl::StatusOr<size_t> column = FindNamedColumn(pieces[index].column, schema);
    NES_RETURN_IF_ERROR(WithContext(column.status(), "For the sink's topic"));
    values.push_back(WriteColumn(schema, *column));
  }
  return [pieces, values](const Batch& batch, size_t row, std::string& topic) {
    for (size_t index = 0; index < values.size(); ++index) {
      std::string value;
      values[index](batch, row, value);
      topic += pieces[index].text;
      AppendEscaped(value, topic);
    }
    topic += pieces.back().text;
  };
}

}  // namespace nes
