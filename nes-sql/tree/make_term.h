// How the parser puts terms together.
#pragma once

#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "nes-sql/tree/term.h"

namespace nes::sql {

// Unlike an initializer list, this moves its terms.
template <typename... Terms>
std::vector<Term> ListOf(Terms... terms) {
  std::vector<Term> list;
  (list.push_back(std::move(terms)), ...);
  return list;
}

// Sets a new call's size and depth from its arguments'. It enforces the limits on expressions
// already, since a longer chain would overflow the binder's stack.
absl::Status Measure(Term& call);

// A measured term of the kind kOperator.
absl::StatusOr<Term> Apply(absl::string_view function, Location location,
                           std::vector<Term> arguments);

}  // namespace nes::sql
