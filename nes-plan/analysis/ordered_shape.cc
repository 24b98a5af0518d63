#include "nes-plan/analysis/ordered_shape.h"

namespace nes {

std::optional<OrderedShape> OrderedShapeOf(const Plan& plan) {
  if (const auto* lookback = plan.As<plan::Lookback>()) return OrderedShape{{lookback->order}, 0};
  if (const auto* join = plan.As<plan::AsOfJoin>())
    return OrderedShape{{join->orders[0], join->orders[1]}, 0};
  if (const auto* resample = plan.As<plan::Resample>()) return OrderedShape{{resample->order}, 0};
  if (const auto* dbscan = plan.As<plan::Dbscan>())
    return OrderedShape{{dbscan->order}, plan::Dbscan::kOwnColumns};
  if (const auto* match = plan.As<plan::Match>()) return OrderedShape{{match->order}, std::nullopt};
  return std::nullopt;
}

}  // namespace nes
