#pragma once

#include <memory>

#include "nes-operators/timed_operator.h"
#include "nes-plan/operators/signals/dbscan.h"

namespace nes {

// Clusters each window's rows once it closes. A row without valid coordinates is noise.
std::unique_ptr<Operator> MakeClustering(const plan::Dbscan& dbscan, const Schema& input,
                                         const OperatorContext& context);

}  // namespace nes
