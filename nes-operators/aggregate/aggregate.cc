#include "nes-operators/aggregate/aggregate.h"

#include <utility>

#include "nes-operators/aggregate/sliding_aggregate.h"
#include "nes-operators/aggregate/tumbling_aggregate.h"
#include "nes-operators/runs/run_kinds.h"

namespace nes {

std::unique_ptr<Operator> MakeAggregate(const Aggregate& aggregate,
                                        std::unique_ptr<const Combiner> combiner,
                                        const OperatorContext& context) {
  if (aggregate.runs) {
    const auto make_logic = [&](const auto& runs) {
      return MakeRunLogic(runs, aggregate, std::move(combiner));
    };
    return MakeOrderedStage({.window = aggregate.window,
                             .schema = RunLogic::InputOf(aggregate),
                             .position_column = aggregate.StateSchema().size()},
                            std::visit(make_logic, *aggregate.runs), context);
  }
  if (aggregate.window.overlaps() && !aggregate.writes_states) {
    return MakeSlidingAggregate(aggregate, std::move(combiner), context);
  }
  return MakeTumblingAggregate(aggregate, std::move(combiner), context);
}

}  // namespace nes
