// How functions, connectors, formats, rules and strategies become known, by name.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/string_view.h"

#include "nes-common/program/plugins.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"

namespace nes {

// The process's entries of one kind. An Entry has a `name` and perhaps `aliases`, which are matched
// in any case. Entries are added before main() starts or as a plugin is loaded, and never move;
// after that any thread may read them.
template <typename Entry>
class Registry {
 public:
  static void Add(Entry entry) {
    const std::string key = absl::AsciiStrToUpper(entry.name);
    if (Find(key) != nullptr) return RefuseTakenName(entry.name);
    const Entry& added = Entries().emplace(key, std::move(entry)).first->second;
    NoteRegistration(&added);
    if constexpr (requires { added.aliases; }) {
      for (const std::string& alias : added.aliases) {
        if (Find(alias) != nullptr) return RefuseTakenName(alias);
        Aliases().emplace(absl::AsciiStrToUpper(alias), &added);
      }
    }
  }

  // Null if there is no such entry.
  static const Entry* Find(absl::string_view name) {
    const std::string key = absl::AsciiStrToUpper(name);
    if (const auto alias = Aliases().find(key); alias != Aliases().end()) return alias->second;
    const auto found = Entries().find(key);
    return found == Entries().end() ? nullptr : &found->second;
  }

  // Like Find, with an error such as "Unknown `kind` `name`. Did you mean ...?"
  static absl::StatusOr<const Entry*> Get(absl::string_view name, absl::string_view kind) {
    if (const Entry* entry = Find(name)) return entry;
    return InvalidInput("Unknown %s `%s`.%s", kind, name, Suggest(name, Names()));
  }

  // In alphabetical order.
  static std::vector<const Entry*> All() {
    std::vector<const Entry*> entries;
    for (const auto& [key, entry] : Entries()) entries.push_back(&entry);
    return entries;
  }

  static std::vector<std::string> Names() {
    std::vector<std::string> names;
    for (const auto& [key, entry] : Entries()) names.emplace_back(entry.name);
    return names;
  }

 private:
  static std::map<std::string, Entry>& Entries() {
    static auto& entries = *new std::map<std::string, Entry>();
    return entries;
  }

  static std::map<std::string, const Entry*>& Aliases() {
    static auto& aliases = *new std::map<std::string, const Entry*>();
    return aliases;
  }
};

// Adds an entry when constructed. Define one as a constant at namespace scope.
template <typename Entry>
struct Registration {
  explicit Registration(Entry entry) { Registry<Entry>::Add(std::move(entry)); }
};

}  // namespace nes
