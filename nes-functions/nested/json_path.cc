#include "nes-functions/nested/json_path.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"

#include "nes-common/conversion/utf8.h"
#include "nes-common/json/json_parts.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"

namespace nes {
namespace {

// Stored JSON has one spelling for each string, so keys can be compared without decoding them.
std::string SpellKey(absl::string_view key) {
  std::string spelling;
  AppendJsonString(key, spelling);
  return spelling;
}

// Takes what comes before `closing`, and that too.
std::optional<absl::string_view> TakeThrough(char closing, absl::string_view& path) {
  const size_t end = path.find(closing);
  if (end == absl::string_view::npos) return std::nullopt;
  const absl::string_view inside = path.substr(0, end);
  path.remove_prefix(end + 1);
  return inside;
}

std::optional<absl::string_view> FindMember(absl::string_view json, absl::string_view key) {
  std::optional<absl::string_view> found;
  JsonParts parts(json);
  while (const std::optional<JsonParts::Part> part = parts.Next()) {
    if (part->key == key) found = part->value;
  }
  return found;
}

}  // namespace

absl::StatusOr<JsonPath> JsonPath::Prepare(absl::string_view text) {
  JsonPath path;
  if (text != "$" && !absl::StartsWith(text, "$.") && !absl::StartsWith(text, "$[")) {
    path.steps_.emplace_back(SpellKey(text));
    return path;
  }
  for (absl::string_view rest = text.substr(1); !rest.empty();) {
    std::optional<Step> step = TakeStep(rest);
    if (!step) {
      return InvalidInput(
          "%s is no JSON path. Write steps such as $.motor.\"max rpm\"[0]; for all elements, use "
          "UNNEST.",
          Excerpt(text));
    }
    path.steps_.push_back(*std::move(step));
  }
  return path;
}

std::optional<JsonPath::Step> JsonPath::TakeStep(absl::string_view& path) {
  if (absl::ConsumePrefix(&path, "[")) {
    int64_t index = 0;
    if (!absl::SimpleAtoi(TakeThrough(']', path).value_or(""), &index)) return std::nullopt;
    return index;
  }
  if (absl::ConsumePrefix(&path, ".\"")) {
    const std::optional<absl::string_view> key = TakeThrough('"', path);
    if (!key) return std::nullopt;
    return SpellKey(*key);
  }
  if (!absl::ConsumePrefix(&path, ".")) return std::nullopt;
  const absl::string_view key = path.substr(0, path.find_first_of(".["));
  if (key.empty() || key == "*" || key == "**") return std::nullopt;
  path.remove_prefix(key.size());
  return SpellKey(key);
}

std::optional<absl::string_view> JsonPath::Find(absl::string_view json) const {
  for (const Step& step : steps_) {
    const auto* key = std::get_if<std::string>(&step);
    const std::optional<absl::string_view> part =
        key != nullptr ? FindMember(json, *key) : FindJsonElement(json, std::get<int64_t>(step));
    if (!part) return std::nullopt;
    json = *part;
  }
  return json;
}

std::optional<absl::string_view> FindJsonElement(absl::string_view json, int64_t index) {
  JsonParts parts(json);
  if (index < 0) index += CountJsonElements(json).value_or(0);
  if (!parts.is_array() || index < 0) return std::nullopt;
  while (const std::optional<JsonParts::Part> part = parts.Next()) {
    if (index-- == 0) return part->value;
  }
  return std::nullopt;
}

std::optional<int64_t> CountJsonElements(absl::string_view json) {
  JsonParts parts(json);
  if (!parts.is_array()) return std::nullopt;
  int64_t count = 0;
  while (parts.Next()) ++count;
  return count;
}

}  // namespace nes
