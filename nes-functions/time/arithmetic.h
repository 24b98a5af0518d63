// What the arithmetic operators mean for TIMESTAMP and INTERVAL. Unlike integers, these never wrap:
// a result out of range fails the query.
#pragma once

#include <optional>

#include "nes-functions/scalar_function.h"

namespace nes {

struct TimeOperator {
  // Nothing unless an operand is a TIMESTAMP or an INTERVAL.
  std::optional<Signature> (*resolve)(CallTypes types);
  Value (*emit)(ExpressionBuilder& builder, Arguments& arguments);
};

extern const TimeOperator kTimeSum;
extern const TimeOperator kTimeDifference;
extern const TimeOperator kTimeProduct;
extern const TimeOperator kTimeQuotient;

}  // namespace nes
