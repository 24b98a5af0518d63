// From a name in a script to the thing that it means.
#pragma once

#include <cstddef>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

#include "nes-sql/tree/term.h"

namespace nes::sql {

// The position of the one candidate that `wanted` means. The error suggests another. `kind` says
// what the candidates are, such as "column".
absl::StatusOr<size_t> LookUp(const Identifier& wanted, absl::Span<const Name> candidates,
                              absl::string_view kind);

// The same, among entries that each have a `name`.
template <typename Entry>
absl::StatusOr<size_t> LookUpEntry(const Identifier& wanted, const std::vector<Entry>& entries,
                                   absl::string_view kind) {
  std::vector<Name> names;
  names.reserve(entries.size());
  for (const Entry& entry : entries) names.push_back(entry.name);
  return LookUp(wanted, names, kind);
}

}  // namespace nes::sql
