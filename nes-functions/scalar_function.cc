#include "nes-functions/scalar_function.h"

#include <utility>

#include "nes-functions/type_rules.h"

namespace nes {

absl::StatusOr<Signature> Resolve(const ScalarFunction& function, CallTypes types) {
  const size_t count = types.arguments.size();
  if (count >= function.fewest_arguments && count <= function.most_arguments) {
    if (std::optional<Signature> signature = function.resolve(types)) return *std::move(signature);
  }
  if (function.notation == Notation::kConversion && count == 1) {
    return InvalidInput("Cannot convert %s to %s. Conversions take %s.", NameOf(types.arguments[0]),
                        NameOf(types.target), function.takes);
  }
  return WrongArguments(function.name, function.takes, types.arguments);
}

}  // namespace nes
