// Makes a SQL function of a plain C++ one:
//
//   bool IsBlank(absl::string_view text) { return absl::StripAsciiWhitespace(text).empty(); }
//
//   const ScalarRegistration kIsBlank(Native<IsBlank>({.name = "IS_BLANK", .takes = "a text"}));
//
//   Parameter           Takes
//   double              any number
//   int64_t             any integer
//   absl::string_view   VARSIZED or CHAR
//   absl::Time          a TIMESTAMP, or an integer of milliseconds
//   const T&            a text that `static absl::StatusOr<T> T::Prepare(absl::string_view)` reads.
//                       A literal is checked at submission and prepared once; others for each row.
//
//   Result                            Gives
//   bool, int64_t, uint64_t, double   the SQL type of that name
//   absl::Time                        TIMESTAMP
//   std::string                       VARSIZED
//   absl::string_view                 VARSIZED, without a copy. It must be part of an argument.
//   std::optional<T>                  T or NULL
//   absl::StatusOr<T>                 T, or fails the query
//
// The function must be deterministic and safe for concurrent use. It is not called for a row in
// which an argument is NULL or its result is not needed.
#pragma once

#include <cstddef>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "nes-functions/native/parameter.h"
#include "nes-functions/native/result.h"
#include "nes-functions/scalar_function.h"

namespace nes {
namespace native_internal {

template <auto Function, typename Positions, typename Returned, typename... Targets>
struct Adapter;

template <auto Function, size_t... Position, typename Returned, typename... Targets>
struct Adapter<Function, std::index_sequence<Position...>, Returned, Targets...> {
  static constexpr size_t kArity = sizeof...(Targets);
  static constexpr bool kMayBeNull = Result<Returned>::kMayBeNull;
  static_assert(kArity <= NativeCall::kMostArguments);

  static std::optional<Signature> Resolve(CallTypes types) {
    constexpr std::array kAccept = {Parameter<Targets>::Accept...};
    Signature signature{.result = Result<Returned>::kType};
    for (size_t index = 0; index < types.arguments.size(); ++index) {
      const std::optional<Type> accepted = kAccept[index](types.arguments[index]);
      if (!accepted) return std::nullopt;
      signature.parameters.push_back(*accepted);
    }
    return signature;
  }

  static absl::Status Check(Literals literals) {
    absl::Status status;
    (status.Update(Parameter<Targets>::Check(literals[Position])), ...);
    return status;
  }

  static Value Call(ExpressionBuilder& builder, absl::Span<const Value> values, Literals literals) {
    const auto run = [... read = Parameter<Targets>::Bind(literals[Position])](NativeCall& call) {
      const std::tuple arguments{read(call, Position)...};
      if (call.status.ok()) Result<Returned>::Put(call, std::apply(Function, arguments));
    };
    const NativeFunction function{
        .result = Result<Returned>::kType, .may_return_null = kMayBeNull, .run = run};
    return builder.Call(function, {Parameter<Targets>::Convert(builder, values[Position])...});
  }

  static Value Emit(ExpressionBuilder& builder, Arguments& arguments) {
    return Call(builder, {arguments[Position]...}, arguments.literals());
  }
};

template <auto Function, typename Returned, typename... Targets>
Adapter<Function, std::index_sequence_for<Targets...>, Returned, Targets...> Deduce(
    Returned (*)(Targets...));

template <auto Function>
using AdapterOf = decltype(Deduce<Function>(Function));

}  // namespace native_internal

// Completes `declaration` with all that follows from the signature of `Function`. It needs a
// `check` of its own only if literals must agree with each other.
template <auto Function>
ScalarFunction Native(ScalarFunction declaration) {
  using Adapter = native_internal::AdapterOf<Function>;
  declaration.fewest_arguments = Adapter::kArity - declaration.defaults.size();
  declaration.most_arguments = Adapter::kArity;
  declaration.resolve = Adapter::Resolve;
  if (declaration.check == nullptr) declaration.check = Adapter::Check;
  declaration.nulls = Adapter::kMayBeNull ? Nulls::kAtLeast : Nulls::kPropagate;
  declaration.emit = Adapter::Emit;
  return declaration;
}

// Emits a call of `Function`, as one step of a function's own `emit`.
template <auto Function>
Value CallNative(ExpressionBuilder& builder, absl::Span<const Value> arguments) {
  const std::vector<const Constant*> none_known(arguments.size());
  return native_internal::AdapterOf<Function>::Call(builder, arguments, none_known);
}

}  // namespace nes
