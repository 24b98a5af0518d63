#pragma once

#include <memory>

#include "nes-operators/join/join_layout.h"
#include "nes-operators/timed_operator.h"

namespace nes {

// Joins each window's rows once it closes: it indexes the smaller side by its keys, and looks up
// each row of the other. Without keys all rows hash alike, which makes that a nested loop.
//
// `rest` filters pairs by the layout's remaining conditions. It is null if there are none.
std::unique_ptr<Operator> MakeWindowJoin(JoinLayout layout, std::unique_ptr<const Transform> rest,
                                         const OperatorContext& context);

}  // namespace nes
