#pragma once

#include <vector>

#include "nes-sql/tree/term.h"

namespace nes::sql {

// The terms directly within `term`: its arguments, and those of its OVER.
inline std::vector<const Term*> PartsOf(const Term& term) {
  std::vector<const Term*> parts;
  parts.reserve(term.arguments.size());
  for (const Term& argument : term.arguments) parts.push_back(&argument);
  if (term.over == nullptr) return parts;
  for (const Term& key : term.over->keys) parts.push_back(&key);
  parts.push_back(&term.over->time);
  return parts;
}

}  // namespace nes::sql
