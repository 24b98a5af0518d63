// The typing rules that functions share. A bare NULL fits wherever a type is asked for.
#pragma once

#include <optional>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

#include "nes-common/data/type.h"
#include "nes-functions/scalar_function.h"

namespace nes {

bool AreNumbers(absl::Span<const Type> types);
bool AreIntegers(absl::Span<const Type> types);

// VARSIZED or CHAR, which converts to it.
constexpr bool IsTextual(Type type) { return type == Type::kText || type == Type::kChar; }

constexpr bool MayBeText(Type type) { return IsTextual(type) || type == Type::kNull; }

constexpr bool IsTemporal(Type type) { return type == Type::kTimestamp || type == Type::kInterval; }

// JSON or an array. Such values can be equal, but have no order.
constexpr bool IsNested(Type type) { return type == Type::kJson || IsArray(type); }

// Whether values of this type are held as signed integers.
constexpr bool IsStoredSigned(Type type) { return IsSignedInteger(type) || IsTemporal(type); }

// The type of `left + right`, as in C++: integers under 32 bits become INT32, the wider type wins,
// unsigned wins a tie, and a float wins over any integer. REQUIRES: both are numbers.
Type ArithmeticType(Type left, Type right);

// A type that holds the values of all `types`, if they are of one kind. A mix of UINT64 and signed
// integers has none.
std::optional<Type> CommonType(absl::Span<const Type> types);

// For a function whose arguments and result all have that type.
std::optional<Signature> ResolveToCommonType(CallTypes types);

// The type of the elements of an argument that is to be an array. Nothing if it is none.
std::optional<Type> ElementTypeOf(Type argument);

// The type that values of `type` are summed in: 64 bits wide, and of the same kind.
Type WidestOfKind(Type type);

absl::Status WrongArguments(absl::string_view function, absl::string_view takes,
                            absl::Span<const Type> given);

}  // namespace nes
