#include "nes-connectors/json/key_paths.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace nes {

KeyPaths::KeyPaths(const Schema& schema) {
  for (const Column& column : schema) {
    const absl::string_view name = column.name.spelling;
    path_of_column_.push_back(Add(name));
    for (size_t dot = name.find('.'); dot != absl::string_view::npos;
         dot = name.find('.', dot + 1)) {
      Add(name.substr(0, dot));
    }
  }
}

KeyPaths::Path KeyPaths::Add(absl::string_view name) {
  const auto [entry, is_new] = by_name_.try_emplace(name, names_.size());
  if (is_new) {
    names_.emplace_back(name);
    by_lower_case_.try_emplace(absl::AsciiStrToLower(name), entry->second);
  }
  return entry->second;
}

bool KeyPaths::IsColumn(Path path) const { return std::ranges::count(path_of_column_, path) > 0; }

std::string KeyPaths::Spell(Path parent, absl::string_view key) const {
  return parent == kRoot ? std::string(key) : absl::StrCat(names_[parent], ".", key);
}

KeyPaths::Match KeyPaths::Find(Path parent, absl::string_view key, std::string& scratch) const {
  scratch.clear();
  if (parent != kRoot) absl::StrAppend(&scratch, names_[parent], ".");
  absl::StrAppend(&scratch, key);
  if (const auto exact = by_name_.find(scratch); exact != by_name_.end()) {
    return {.path = exact->second, .is_exact = true};
  }
  absl::AsciiStrToLower(&scratch);
  const auto loose = by_lower_case_.find(scratch);
  return loose == by_lower_case_.end() ? Match() : Match{.path = loose->second};
}

}  // namespace nes
