// Between times and the numbers that count from 1970.
#include <cmath>

#include "nes-common/status.h"
#include "nes-functions/native/native_function.h"

namespace nes {
namespace {

template <Type Count>
std::optional<Signature> ResolveToCount(CallTypes types) {
  const Type type = types.arguments[0] == Type::kNull ? Type::kTimestamp : types.arguments[0];
  if (!IsTemporal(type)) return std::nullopt;
  return Signature{.parameters = {type}, .result = Count};
}

std::optional<Signature> ResolveEitherWay(CallTypes types) {
  if (!IsInteger(types.arguments[0])) return ResolveToCount<Type::kInt64>(types);
  return Signature{.parameters = {types.arguments[0]}, .result = Type::kTimestamp};
}

std::optional<Signature> ResolveSeconds(CallTypes types) {
  if (!IsInteger(types.arguments[0])) return ResolveToCount<Type::kFloat64>(types);
  return Signature{.parameters = {types.arguments[0]}, .result = Type::kFloat64};
}

Value EmitSeconds(ExpressionBuilder& builder, Arguments& arguments) {
  const int64_t per_second = IsInteger(arguments[0].type) ? 1000 : 1'000'000;
  return builder.Divide(builder.Convert(arguments[0], Type::kFloat64),
                        builder.Number(Type::kFloat64, per_second));
}

// Rounds down, also before 1970.
Value EmitMilliseconds(ExpressionBuilder& builder, Arguments& arguments) {
  if (IsInteger(arguments[0].type)) return ToTimestamp(builder, arguments[0]);
  const Value microseconds = builder.Convert(arguments[0], Type::kInt64);
  const Value thousand = builder.Number(Type::kInt64, 1000);
  const Value rounded_up = IsNegative(builder, builder.Remainder(microseconds, thousand));
  return builder.Subtract(builder.Divide(microseconds, thousand),
                          builder.Convert(rounded_up, Type::kInt64));
}

Value EmitMicroseconds(ExpressionBuilder& builder, Arguments& arguments) {
  const Value converted = builder.Convert(arguments[0], arguments.result_type());
  if (arguments[0].type == Type::kUInt64) {
    builder.FailIf(IsNegative(builder, converted),
                   "The time {} is out of range. Give microseconds since 1970.", arguments[0]);
  }
  return converted;
}

absl::StatusOr<absl::Time> FromSeconds(double seconds) {
  if (std::isnan(seconds) || std::abs(seconds) >= INT64_MAX / 1'000'000) {
    return InvalidInput(
        "The time %g is out of range. TO_TIMESTAMP takes seconds; for finer units use EPOCH_MS or "
        "EPOCH_US.",
        seconds);
  }
  const double whole = std::floor(seconds);
  return absl::FromUnixSeconds(static_cast<int64_t>(whole)) +
         absl::Microseconds(std::llround((seconds - whole) * 1e6));
}

const ScalarRegistration kSeconds({
    .name = "EPOCH",
    .resolve = ResolveSeconds,
    .takes = "a TIMESTAMP, an INTERVAL or milliseconds",
    .summary = "The seconds since 1970, or in an INTERVAL, as FLOAT64. Also written "
               "`EXTRACT(EPOCH FROM x)`.",
    .example = {.sql = "EPOCH(INTERVAL 2 MIN)", .yields = "120.0"},
    .emit = EmitSeconds,
});

const ScalarRegistration kMilliseconds({
    .name = "EPOCH_MS",
    .resolve = ResolveEitherWay,
    .takes = "a TIMESTAMP, an INTERVAL or an integer",
    .summary =
        "The whole milliseconds since 1970, or in an INTERVAL. Of an integer, the TIMESTAMP.",
    .example = {.sql = "EPOCH_MS(1500)", .yields = "1970-01-01T00:00:01.500Z"},
    .emit = EmitMilliseconds,
});

const ScalarRegistration kMicroseconds({
    .name = "EPOCH_US",
    .resolve = ResolveEitherWay,
    .takes = "a TIMESTAMP, an INTERVAL or an integer",
    .summary = "The microseconds since 1970, or in an INTERVAL. Of an integer, the TIMESTAMP.",
    .example = {.sql = "EPOCH_US(TIMESTAMP '1970-01-01 00:00:02')", .yields = "2000000"},
    .emit = EmitMicroseconds,
});

const ScalarRegistration kFromSeconds(Native<FromSeconds>({
    .name = "TO_TIMESTAMP",
    .takes = "a number of seconds",
    .summary = "The TIMESTAMP so many seconds after 1970. Text is read by `CAST` or `STRPTIME`.",
    .example = {.sql = "TO_TIMESTAMP(86400.5)", .yields = "1970-01-02T00:00:00.500Z"},
}));

}  // namespace
}  // namespace nes
