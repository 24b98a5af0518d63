#pragma once

#include <vector>

#include "absl/strings/string_view.h"

#include "nes-sql/tree/term.h"

namespace nes::sql {

// The terms directly within `term`: its arguments, and those of its OVER.
std::vector<const Term*> PartsOf(const Term& term);

// The parts of a condition that AND joins.
std::vector<const Term*> ConjunctsOf(const Term& condition);

// Whether it calls that function by name, in any case.
bool Calls(const Term& term, absl::string_view function);

}  // namespace nes::sql
