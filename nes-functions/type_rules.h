// The typing rules that functions share. A bare NULL fits wherever a type is asked for.
#pragma once

#include <optional>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

#include "nes-common/data/type.h"

namespace nes {

bool AreNumbers(absl::Span<const Type> types);

// The type of `left + right`, as in C++: integers under 32 bits become INT32, the wider type wins,
// unsigned wins a tie, and a float wins over any integer. REQUIRES: both are numbers.
Type ArithmeticType(Type left, Type right);

// A type that holds the values of all `types`, if they are of one kind. A mix of UINT64 and signed
// integers has none.
std::optional<Type> CommonType(absl::Span<const Type> types);

// The type that values of `type` are summed in: 64 bits wide, and of the same kind.
Type WidestOfKind(Type type);

absl::Status WrongArguments(absl::string_view function, absl::string_view takes,
                            absl::Span<const Type> given);

}  // namespace nes
