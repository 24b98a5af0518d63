#include <cmath>
#include <utility>
#include <vector>

#include "nes-functions/scalar_function.h"
#include "nes-functions/type_rules.h"

namespace nes {
namespace {

std::optional<Signature> ResolveToSameType(CallTypes types) {
  if (!AreNumbers(types.arguments)) return std::nullopt;
  const Type type = types.arguments[0] == Type::kNull ? Type::kInt64 : types.arguments[0];
  return Signature{.parameters = {type}, .result = type};
}

std::optional<Signature> ResolveToFloat(CallTypes types) {
  if (!AreNumbers(types.arguments)) return std::nullopt;
  return Signature{.parameters = std::vector(types.arguments.size(), Type::kFloat64),
                   .result = Type::kFloat64};
}

// Under their C names, LLVM knows these functions and uses an instruction where the CPU has one.
template <typename... Parameters>
NativeFunction FromLibrary(absl::string_view name, double (*function)(Parameters...)) {
  return {.name = name, .address = reinterpret_cast<void*>(function), .result = Type::kFloat64};
}

const NativeFunction kLibraryAbs = FromLibrary<double>("fabs", ::fabs);
const NativeFunction kLibraryCeil = FromLibrary<double>("ceil", ::ceil);
const NativeFunction kLibraryFloor = FromLibrary<double>("floor", ::floor);
const NativeFunction kLibraryRound = FromLibrary<double>("round", ::round);
const NativeFunction kLibrarySqrt = FromLibrary<double>("sqrt", ::sqrt);
const NativeFunction kLibraryExp = FromLibrary<double>("exp", ::exp);
const NativeFunction kLibraryPow = FromLibrary<double, double>("pow", ::pow);

// Leaves an integer as it is.
template <const NativeFunction& Function>
Value EmitOnFloat(ExpressionBuilder& builder, Arguments& arguments) {
  const Value number = arguments[0];
  if (!IsFloat(number.type)) return number;
  return builder.Convert(builder.Call(Function, {number}), number.type);
}

Value EmitAbs(ExpressionBuilder& builder, Arguments& arguments) {
  const Value number = arguments[0];
  if (IsFloat(number.type)) return EmitOnFloat<kLibraryAbs>(builder, arguments);
  const Value negative = builder.Less(number, builder.Number(number.type, 0));
  return builder.Select(negative, builder.Negate(number), number);
}

ScalarFunction OfOneNumber(const char* name, decltype(ScalarFunction::resolve) resolve,
                           decltype(ScalarFunction::emit) emit, const char* summary,
                           Example example) {
  return {.name = name,
          .resolve = resolve,
          .takes = "one number",
          .summary = summary,
          .example = std::move(example),
          .emit = emit};
}

const ScalarRegistration kAbs(OfOneNumber("ABS", ResolveToSameType, EmitAbs, "Absolute value.",
                                          {.sql = "ABS(-3)", .yields = "3"}));

const ScalarRegistration kCeil(OfOneNumber("CEIL", ResolveToSameType, EmitOnFloat<kLibraryCeil>,
                                           "Rounds up.", {.sql = "CEIL(1.2)", .yields = "2.0"}));

const ScalarRegistration kFloor(OfOneNumber("FLOOR", ResolveToSameType, EmitOnFloat<kLibraryFloor>,
                                            "Rounds down.",
                                            {.sql = "FLOOR(-1.2)", .yields = "-2.0"}));

const ScalarRegistration kRound(OfOneNumber("ROUND", ResolveToSameType, EmitOnFloat<kLibraryRound>,
                                            "Rounds to a whole number; halves away from zero.",
                                            {.sql = "ROUND(2.5)", .yields = "3.0"}));

const ScalarRegistration kSqrt(OfOneNumber("SQRT", ResolveToFloat, EmitOnFloat<kLibrarySqrt>,
                                           "Square root; nan below zero.",
                                           {.sql = "SQRT(9)", .yields = "3.0"}));

const ScalarRegistration kExp(OfOneNumber("EXP", ResolveToFloat, EmitOnFloat<kLibraryExp>,
                                          "e to the power of a number.",
                                          {.sql = "EXP(0)", .yields = "1.0"}));

const ScalarRegistration kPow({
    .name = "POW",
    .fewest_arguments = 2,
    .resolve = ResolveToFloat,
    .takes = "two numbers",
    .summary = "The first number to the power of the second.",
    .example = {.sql = "POW(2, 10)", .yields = "1024.0"},
    .emit =
        [](ExpressionBuilder& builder, Arguments& arguments) {
          return builder.Call(kLibraryPow, {arguments[0], arguments[1]});
        },
});

}  // namespace
}  // namespace nes
