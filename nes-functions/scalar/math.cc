#include <cmath>
#include <numbers>
#include <vector>

#include "nes-functions/idioms.h"
#include "nes-functions/scalar_function.h"
#include "nes-functions/type_rules.h"

namespace nes {
namespace {

const LibraryFunction kLibrarySqrt = FromLibrary<double>("sqrt", ::sqrt);
const LibraryFunction kLibraryCbrt = FromLibrary<double>("cbrt", ::cbrt);
const LibraryFunction kLibraryExp = FromLibrary<double>("exp", ::exp);
const LibraryFunction kLibraryLog = FromLibrary<double>("log", ::log);
const LibraryFunction kLibraryLog2 = FromLibrary<double>("log2", ::log2);
const LibraryFunction kLibraryLog10 = FromLibrary<double>("log10", ::log10);
const LibraryFunction kLibrarySin = FromLibrary<double>("sin", ::sin);
const LibraryFunction kLibraryCos = FromLibrary<double>("cos", ::cos);
const LibraryFunction kLibraryTan = FromLibrary<double>("tan", ::tan);
const LibraryFunction kLibraryAsin = FromLibrary<double>("asin", ::asin);
const LibraryFunction kLibraryAcos = FromLibrary<double>("acos", ::acos);
const LibraryFunction kLibraryAtan = FromLibrary<double>("atan", ::atan);
const LibraryFunction kLibrarySinh = FromLibrary<double>("sinh", ::sinh);
const LibraryFunction kLibraryCosh = FromLibrary<double>("cosh", ::cosh);
const LibraryFunction kLibraryTanh = FromLibrary<double>("tanh", ::tanh);
const LibraryFunction kLibraryAtan2 = FromLibrary<double, double>("atan2", ::atan2);
const LibraryFunction kLibraryPow = FromLibrary<double, double>("pow", ::pow);

template <Type Result>
std::optional<Signature> ResolveOnFloats(CallTypes types) {
  if (!AreNumbers(types.arguments)) return std::nullopt;
  return Signature{.parameters = std::vector(types.arguments.size(), Type::kFloat64),
                   .result = Result};
}

template <const LibraryFunction& Function>
Value EmitLibrary(ExpressionBuilder& builder, Arguments& arguments) {
  if (arguments.size() == 1) return builder.Call(Function, {arguments[0]});
  return builder.Call(Function, {arguments[0], arguments[1]});
}

Value Float(ExpressionBuilder& builder, double value) {
  return builder.Literal(Constant::Float(Type::kFloat64, value));
}

Value EmitLogarithm(ExpressionBuilder& builder, Arguments& arguments) {
  const Value of_base = builder.Call(kLibraryLog10, {arguments[0]});
  return builder.Divide(builder.Call(kLibraryLog10, {arguments[1]}), of_base);
}

Value EmitDegrees(ExpressionBuilder& builder, Arguments& arguments) {
  return builder.Multiply(arguments[0], Float(builder, 180 / std::numbers::pi));
}

Value EmitRadians(ExpressionBuilder& builder, Arguments& arguments) {
  return builder.Multiply(arguments[0], Float(builder, std::numbers::pi / 180));
}

Value EmitIsNan(ExpressionBuilder& builder, Arguments& arguments) {
  return IsNan(builder, arguments[0]);
}

Value EmitIsInfinite(ExpressionBuilder& builder, Arguments& arguments) {
  return IsInfinite(builder, arguments[0]);
}

Value EmitIsFinite(ExpressionBuilder& builder, Arguments& arguments) {
  const Value is_nan = IsNan(builder, arguments[0]);
  return builder.Not(builder.Or(is_nan, IsInfinite(builder, arguments[0])));
}

template <Type Result = Type::kFloat64>
ScalarFunction OfOne(const char* name, decltype(ScalarFunction::emit) emit, const char* summary,
                     const Example& example) {
  return {.name = name,
          .resolve = ResolveOnFloats<Result>,
          .takes = "one number",
          .summary = summary,
          .example = example,
          .emit = emit};
}

const ScalarRegistration kSqrt(OfOne("SQRT", EmitLibrary<kLibrarySqrt>,
                                     "Square root; nan below zero.", {"SQRT(9)", "3.0"}));
const ScalarRegistration kCbrt(OfOne("CBRT", EmitLibrary<kLibraryCbrt>, "Cube root.",
                                     {"CBRT(8)", "2.0"}));
const ScalarRegistration kExp(OfOne("EXP", EmitLibrary<kLibraryExp>, "e to the power of a number.",
                                    {"EXP(0)", "1.0"}));
const ScalarRegistration kLn(OfOne("LN", EmitLibrary<kLibraryLog>,
                                   "Natural logarithm; -inf at zero, and nan below.",
                                   {"LN(1)", "0.0"}));
const ScalarRegistration kLog2(OfOne("LOG2", EmitLibrary<kLibraryLog2>, "Logarithm to base 2.",
                                     {"LOG2(8)", "3.0"}));
const ScalarRegistration kLog10(OfOne("LOG10", EmitLibrary<kLibraryLog10>, "Logarithm to base 10.",
                                      {"LOG10(1000)", "3.0"}));
const ScalarRegistration kSin(OfOne("SIN", EmitLibrary<kLibrarySin>, "Sine of radians.",
                                    {"SIN(PI() / 2)", "1.0"}));
const ScalarRegistration kCos(OfOne("COS", EmitLibrary<kLibraryCos>, "Cosine of radians.",
                                    {"COS(PI())", "-1.0"}));
const ScalarRegistration kTan(OfOne("TAN", EmitLibrary<kLibraryTan>, "Tangent of radians.",
                                    {"ROUND(TAN(1), 3)", "1.557"}));
const ScalarRegistration kAsin(OfOne("ASIN", EmitLibrary<kLibraryAsin>, "Arc sine, in radians.",
                                     {"ASIN(1) / PI()", "0.5"}));
const ScalarRegistration kAcos(OfOne("ACOS", EmitLibrary<kLibraryAcos>, "Arc cosine, in radians.",
                                     {"ACOS(-1) / PI()", "1.0"}));
const ScalarRegistration kAtan(OfOne("ATAN", EmitLibrary<kLibraryAtan>, "Arc tangent, in radians.",
                                     {"ATAN(1) / PI()", "0.25"}));
const ScalarRegistration kSinh(OfOne("SINH", EmitLibrary<kLibrarySinh>, "Hyperbolic sine.",
                                     {"ROUND(SINH(1), 3)", "1.175"}));
const ScalarRegistration kCosh(OfOne("COSH", EmitLibrary<kLibraryCosh>, "Hyperbolic cosine.",
                                     {"ROUND(COSH(1), 3)", "1.543"}));
const ScalarRegistration kTanh(OfOne("TANH", EmitLibrary<kLibraryTanh>, "Hyperbolic tangent.",
                                     {"ROUND(TANH(1), 3)", "0.762"}));
const ScalarRegistration kDegrees(OfOne("DEGREES", EmitDegrees, "Radians in degrees.",
                                        {"DEGREES(PI())", "180.0"}));
const ScalarRegistration kRadians(OfOne("RADIANS", EmitRadians, "Degrees in radians.",
                                        {"RADIANS(90) / PI()", "0.5"}));
const ScalarRegistration kIsNan(OfOne<Type::kBoolean>("ISNAN", EmitIsNan,
                                                      "Whether a number is nan.",
                                                      {"ISNAN(SQRT(-1))", "true"}));
const ScalarRegistration kIsInfinite(OfOne<Type::kBoolean>("ISINF", EmitIsInfinite,
                                                           "Whether a number is infinite.",
                                                           {"ISINF(LN(0))", "true"}));
const ScalarRegistration kIsFinite(
    OfOne<Type::kBoolean>("ISFINITE", EmitIsFinite, "Whether a number is neither infinite nor nan.",
                          {"ISFINITE(1.5)", "true"}));

const ScalarRegistration kPow({
    .name = "POW",
    .aliases = {"POWER"},
    .fewest_arguments = 2,
    .resolve = ResolveOnFloats<Type::kFloat64>,
    .takes = "two numbers",
    .summary = "The first number to the power of the second.",
    .example = {.sql = "POW(2, 10)", .yields = "1024.0"},
    .emit = EmitLibrary<kLibraryPow>,
});

// Dialects differ on the base of LOG(x), so there is none.
const ScalarRegistration kLogarithm({
    .name = "LOG",
    .fewest_arguments = 2,
    .resolve = ResolveOnFloats<Type::kFloat64>,
    .takes = "a base and a number (for one number, use LN or LOG10)",
    .summary = "The logarithm of the second number, to the first as its base.",
    .example = {.sql = "LOG(10, 100)", .yields = "2.0"},
    .emit = EmitLogarithm,
});

const ScalarRegistration kAtan2({
    .name = "ATAN2",
    .fewest_arguments = 2,
    .resolve = ResolveOnFloats<Type::kFloat64>,
    .takes = "two numbers",
    .summary = "`ATAN2(y, x)`: the angle of a point, in radians.",
    .example = {.sql = "DEGREES(ATAN2(1, 0))", .yields = "90.0"},
    .emit = EmitLibrary<kLibraryAtan2>,
});

const ScalarRegistration kPi({
    .name = "PI",
    .fewest_arguments = 0,
    .resolve = ResolveOnFloats<Type::kFloat64>,
    .takes = "no arguments",
    .summary = "The number pi.",
    .example = {.sql = "PI()", .yields = "3.141592653589793"},
    .emit = [](ExpressionBuilder& builder,
               Arguments& /*arguments*/) { return Float(builder, std::numbers::pi); },
});

}  // namespace
}  // namespace nes
