#include "nes-common/json/json_parts.h"

#include <algorithm>
#include <cstddef>

namespace nes {
namespace {

// Where the string that opens at `position` closes.
size_t FindClosingQuote(absl::string_view json, size_t position) {
  for (++position; position < json.size() && json[position] != '"'; ++position) {
    if (json[position] == '\\') ++position;
  }
  return position;
}

// The first `separator` outside all strings and brackets, or else the end.
size_t FindSeparator(absl::string_view json, char separator) {
  ptrdiff_t depth = 0;
  for (size_t position = 0; position < json.size(); ++position) {
    const char character = json[position];
    if (character == separator && depth == 0) return position;
    if (character == '"') position = FindClosingQuote(json, position);
    if (character == '[' || character == '{') ++depth;
    if (character == ']' || character == '}') --depth;
  }
  return json.size();
}

}  // namespace

JsonParts::JsonParts(absl::string_view json) : bracket_(json.size() < 2 ? '\0' : json.front()) {
  if (is_array() || is_object()) rest_ = json.substr(1, json.size() - 2);
}

std::optional<JsonParts::Part> JsonParts::Next() {
  if (rest_.empty()) return std::nullopt;
  Part part;
  if (is_object()) part.key = TakeUpTo(':');
  part.value = TakeUpTo(',');
  return part;
}

absl::string_view JsonParts::TakeUpTo(char separator) {
  const absl::string_view taken = rest_.substr(0, FindSeparator(rest_, separator));
  rest_.remove_prefix(std::min(taken.size() + 1, rest_.size()));
  return taken;
}

}  // namespace nes
