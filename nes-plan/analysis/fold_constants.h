#pragma once

#include "nes-plan/expression.h"

namespace nes {

// `expression` with the parts that read no column replaced by their values. The type stays, and
// what was never NULL remains so. A part that would fail is left as it is, since it may be needed
// for no row; so is one that would make a very long text.
Expression FoldConstants(const Expression& expression);

// False promises that computing `expression` fails for no row.
bool MayFail(const Expression& expression);

}  // namespace nes
