#include "nes-functions/aggregate_function.h"

#include <utility>

#include "nes-functions/type_rules.h"

namespace nes {

absl::StatusOr<AggregateSignature> Resolve(const AggregateFunction& function,
                                           absl::Span<const Type> arguments) {
  if (std::optional<AggregateSignature> signature = function.resolve(arguments)) {
    return *std::move(signature);
  }
  // The user wrote neither the time nor the position.
  if (function.is_ordered && arguments.size() >= 2) arguments.remove_suffix(2);
  return WrongArguments(function.name, function.takes, arguments);
}

}  // namespace nes
