#include "nes-sql/yaml/fields.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"

#include "nes-common/conversion/utf8.h"
#include "nes-common/suggestion.h"

namespace nes::sql::yaml {
namespace {

using Kind = TreeNode::Kind;

absl::Status CheckKey(const TreeNode& key) {
  if (key.kind == Kind::kScalar) return absl::OkStatus();
  return ErrorAt(key.location, "Expected a word as the key, as in `name: pump`.");
}

// In `{name:pump}`, the lack of a blank makes it all one key.
const char* HintAtColon(const TreeNode& node) {
  const bool lacks_blank = node.kind == Kind::kScalar && absl::StrContains(node.text, ':');
  return lacks_blank ? " Put a plain blank after the colon." : "";
}

absl::Status NeedsOneValue(const std::string& key, const TreeNode& value) {
  return ErrorAt(value.location,
                 "`%s` takes a single value. If this is text, put quotes around it.",
                 Printable(key));
}

Setting MakeSetting(const TreeNode& key, const TreeNode& value) {
  Setting setting{.key = {.name = {Printable(key.text)}, .location = key.location},
                  .value_location = value.location};
  if (value.kind == Kind::kScalar) setting.value = value.text;
  return setting;
}

}  // namespace

absl::StatusOr<Fields> Fields::Read(const TreeNode& node, absl::string_view what,
                                    absl::Span<const std::string> keys) {
  if (node.kind != Kind::kMap) {
    return ErrorAt(node.location, "Expected %s, with keys such as `%s:`.%s", what, keys[0],
                   HintAtColon(node));
  }
  Fields fields;
  fields.location_ = node.location;
  fields.what_ = std::string(what);
  for (size_t index = 0; index + 1 < node.children.size(); index += 2) {
    const TreeNode& key = node.children[index];
    NES_RETURN_IF_ERROR(CheckKey(key));
    const std::string name = absl::AsciiStrToLower(key.text);
    if (std::ranges::count(keys, name) == 0) {
      return ErrorAt(key.location, "Unknown key %s in %s.%s%s", Excerpt(key.text), what,
                     HintAtColon(key), Suggest(name, keys));
    }
    if (!fields.entries_.emplace(name, Entry{&key, &node.children[index + 1]}).second) {
      return ErrorAt(key.location, "`%s` is set twice. Remove one, or begin a new entry with `- `.",
                     name);
    }
  }
  return fields;
}

const TreeNode* Fields::Find(const std::string& key) const {
  const auto found = entries_.find(key);
  const bool is_absent = found == entries_.end() || found->second.value->kind == Kind::kNull;
  return is_absent ? nullptr : found->second.value;
}

absl::Status Fields::Missing(const std::string& key) const {
  return ErrorAt(location_, "`%s` is missing here, and %s needs it.", key, what_);
}

absl::StatusOr<Identifier> Fields::GetName(const std::string& key) const {
  const TreeNode* value = Find(key);
  if (value == nullptr) return Missing(key);
  if (value->kind != Kind::kScalar) return NeedsOneValue(key, *value);
  const std::string& text = value->text;
  const bool quoted =
      text.size() >= 2 && absl::StrContains("\"`", text.front()) && text.back() == text.front();
  const std::string spelling = quoted ? text.substr(1, text.size() - 2) : text;
  if (spelling.empty()) return ErrorAt(value->location, "`%s` cannot be empty.", key);
  if (Printable(spelling) != spelling) {
    return ErrorAt(value->location, "%s is no name. Write it on one line, in UTF-8.",
                   Excerpt(spelling));
  }
  return Identifier{.name = {.spelling = spelling, .quoted = quoted}, .location = value->location};
}

absl::StatusOr<bool> Fields::GetFlag(const std::string& key) const {
  const TreeNode* value = Find(key);
  bool flag = false;
  if (value == nullptr || absl::SimpleAtob(value->text, &flag)) return flag;
  return ErrorAt(value->location, "`%s` takes true or false.", key);
}

absl::StatusOr<absl::Span<const TreeNode>> Fields::GetList(const std::string& key) const {
  const TreeNode* value = Find(key);
  if (value == nullptr) return absl::Span<const TreeNode>();
  if (value->kind == Kind::kList) return absl::MakeConstSpan(value->children);
  return ErrorAt(value->location, "`%s` takes a list. Begin each entry with `- `.", key);
}

absl::StatusOr<bool> Fields::HasMap(const std::string& key) const {
  const TreeNode* value = Find(key);
  if (value == nullptr) return false;
  if (value->kind == Kind::kMap) return !value->children.empty();
  return ErrorAt(value->location, "`%s` takes lines of `option: value`.%s", key,
                 HintAtColon(*value));
}

absl::StatusOr<absl::Span<const TreeNode>> Fields::GetScalars(const std::string& key) const {
  const TreeNode* value = Find(key);
  if (value == nullptr) return absl::Span<const TreeNode>();
  const absl::Span<const TreeNode> elements = value->kind == Kind::kList
                                                  ? absl::MakeConstSpan(value->children)
                                                  : absl::MakeConstSpan(value, 1);
  for (const TreeNode& element : elements) {
    if (element.kind == Kind::kScalar) continue;
    return ErrorAt(element.location,
                   "`%s` takes text. Put quotes around it if it contains `: ` or brackets.", key);
  }
  return elements;
}

absl::Status Fields::AddSetting(const std::string& key, std::vector<Setting>& settings) const {
  NES_ASSIGN_OR_RETURN(const absl::Span<const TreeNode> values, GetScalars(key));
  for (const TreeNode& value : values)
    settings.push_back(MakeSetting(*entries_.at(key).key, value));
  return absl::OkStatus();
}

absl::Status Fields::AddGroup(const std::string& key, const std::string& group,
                              std::vector<Setting>& settings) const {
  NES_ASSIGN_OR_RETURN(const bool has_map, HasMap(key));
  if (!has_map) return absl::OkStatus();
  const TreeNode* map = Find(key);
  for (size_t index = 0; index + 1 < map->children.size(); index += 2) {
    const TreeNode& option = map->children[index];
    const TreeNode& value = map->children[index + 1];
    NES_RETURN_IF_ERROR(CheckKey(option));
    if (value.kind == Kind::kList || value.kind == Kind::kMap) {
      return NeedsOneValue(option.text, value);
    }
    settings.push_back(MakeSetting(option, value));
    settings.back().group = {.name = {group}, .location = entries_.at(key).key->location};
  }
  return absl::OkStatus();
}

}  // namespace nes::sql::yaml
