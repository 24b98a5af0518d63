#include "nes-sql/binder/lookup.h"

#include "nes-common/suggestion.h"

namespace nes::sql {

absl::StatusOr<size_t> LookUp(const Identifier& wanted, absl::Span<const Name> candidates,
                              absl::string_view kind) {
  const std::vector<size_t> matches = MatchName(wanted.name, candidates);
  if (matches.size() == 1) return matches[0];
  const std::string& spelling = wanted.name.spelling;
  if (!matches.empty()) {
    return ErrorAt(wanted.location, "`%s` could mean \"%s\" or \"%s\". Write one of these.",
                   spelling, candidates[matches[0]].Folded(), candidates[matches[1]].Folded());
  }
  if (candidates.empty()) {
    return ErrorAt(wanted.location, "Unknown %s `%s`. None has been created so far.", kind,
                   spelling);
  }
  const bool may_be_text = wanted.name.quoted && kind == "column";
  return ErrorAt(wanted.location, "Unknown %s `%s`.%s%s", kind, spelling,
                 Suggest(spelling, Spellings(candidates)),
                 may_be_text ? " Text goes in single quotes." : "");
}

}  // namespace nes::sql
