// A scalar function is its logic plus a declaration. The engine supplies type checks, conversions
// and the handling of NULL. Operators are functions too, under names such as "+".
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "nes-common/data/type.h"
#include "nes-common/registry.h"
#include "nes-functions/expression_builder.h"

namespace nes {

// A call's arguments. Each is computed where it is first asked for.
class Arguments {
 public:
  virtual ~Arguments() = default;

  virtual size_t size() const = 0;
  virtual Type result_type() const = 0;
  virtual Value operator[](size_t index) = 0;

  // An argument that matters only where `needed` holds. Elsewhere it cannot fail the query.
  virtual Value OnlyIf(Value needed, size_t index) = 0;

  // What is known before the first row, and can be prepared once.
  virtual Literals literals() const = 0;
};

struct Signature {
  std::vector<Type> parameters;  // The engine converts each argument to its parameter's type.
  Type result = Type::kNull;
};

// What is known about a call before its types are checked.
struct CallTypes {
  absl::Span<const Type> arguments;
  Type target = Type::kNull;  // For conversions, the type asked for.
};

// How the result's NULL mark comes about.
enum class Nulls : uint8_t {
  kPropagate,  // The engine makes it NULL if an argument is.
  kAtLeast,    // The same, and `emit` may mark it in other rows too.
  kCustom,     // `emit` marks it, and only if some argument is NULL.
  kIfAll,      // `emit` marks it, and only if all arguments are NULL.
  kPossible,   // `emit` marks it, whatever the arguments.
  kNever,
};

// How a call is written.
enum class Notation : uint8_t {
  kFunction,    // NAME(x, y). Of the others, only aliases can be called by name.
  kPrefix,      // NAME x
  kInfix,       // x NAME y
  kConversion,  // NAME(x AS type)
  kSyntax,      // In a way of its own, or not at all.
};

// An expression and its result, for the reference page. The tests run it.
struct Example {
  std::string sql;
  std::string yields;
};

inline constexpr size_t kAnyNumber = SIZE_MAX;

struct ScalarFunction {
  std::string name;
  std::vector<std::string> aliases;
  Notation notation = Notation::kFunction;
  size_t fewest_arguments = 1;
  size_t most_arguments = fewest_arguments;
  // For the last parameters, and of their types. The engine adds those that a call leaves out.
  std::vector<Constant> defaults;
  // The signature for these types, or nothing if the function does not take them.
  std::optional<Signature> (*resolve)(CallTypes types) = nullptr;
  // If given, refuses literals that could never work, such as a malformed pattern.
  absl::Status (*check)(Literals literals) = nullptr;
  std::string takes;  // Completes "It takes ...", for the error.
  Nulls nulls = Nulls::kPropagate;
  // It compares its arguments, so a bare literal among them takes the others' type if it can.
  bool compares = false;
  // Literals are parameters of compiled code, so that queries can share it. Set this where a
  // known value makes for much faster code, as a divisor does.
  bool specializes_on_literals = false;
  std::string summary;
  Example example;
  Value (*emit)(ExpressionBuilder& builder, Arguments& arguments) = nullptr;
};

using ScalarRegistration = Registration<ScalarFunction>;

// Checks a call. The error says what the function takes.
absl::StatusOr<Signature> Resolve(const ScalarFunction& function, CallTypes types);

}  // namespace nes
