#include "nes-coordinator/api/request_body.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

#include "nes-common/json/json_parts.h"
#include "nes-common/json/normalize.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"

namespace nes {
namespace {

bool IsString(absl::string_view json) { return absl::StartsWith(json, "\""); }

std::string Unquoted(absl::string_view json) {
  std::string text;
  AppendUnquotedJson(json, text);
  return text;
}

}  // namespace

absl::StatusOr<RequestBody> RequestBody::Parse(absl::string_view text,
                                               const std::vector<std::string>& known) {
  RequestBody body;
  if (absl::StripAsciiWhitespace(text).empty()) return body;
  std::string normal;
  if (!AppendNormalizedJson(text, normal) || !JsonParts(normal).is_object()) {
    return InvalidInput(
        R"(The body is no JSON object. Write {"%s": ...}, with \" and \n within strings.)",
        known.front());
  }
  JsonParts members(normal);
  while (const auto member = members.Next()) {
    const std::string name = Unquoted(member->key);
    if (std::ranges::count(known, name) == 0)
      return InvalidInput("Unknown member %s.%s", Excerpt(name), Suggest(name, known));
    if (body.Has(name)) return InvalidInput("`%s` is given twice. Remove one.", name);
    if (member->value != "null") body.members_[name] = std::string(member->value);
  }
  return body;
}

absl::StatusOr<std::string> RequestBody::GetText(const std::string& name) const {
  if (!Has(name)) return "";
  if (!IsString(members_.at(name))) return InvalidInput("`%s` must be a string.", name);
  return Unquoted(members_.at(name));
}

absl::StatusOr<std::vector<std::string>> RequestBody::GetTexts(const std::string& name) const {
  std::vector<std::string> texts;
  if (!Has(name)) return texts;
  absl::Status refusal = InvalidInput("`%s` must be an array of strings.", name);
  JsonParts elements(members_.at(name));
  if (!elements.is_array()) return refusal;
  while (const auto element = elements.Next()) {
    if (!IsString(element->value)) return refusal;
    texts.push_back(Unquoted(element->value));
  }
  return texts;
}

absl::StatusOr<bool> RequestBody::GetFlag(const std::string& name) const {
  if (!Has(name) || members_.at(name) == "false") return false;
  if (members_.at(name) == "true") return true;
  return InvalidInput("`%s` must be true or false.", name);
}

}  // namespace nes
