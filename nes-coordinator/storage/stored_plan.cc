#include "nes-coordinator/storage/stored_plan.h"

#include <utility>
#include <vector>

#include "nes-common/status.h"
#include "nes-plan/proto/outage_proto.h"
#include "nes-plan/proto/plan_proto.h"

namespace nes {
namespace {

Plan WhollyOn(const std::string& worker, const Plan& plan) {
  std::vector<Plan> inputs = plan.inputs();
  for (Plan& input : inputs) input = WhollyOn(worker, input);
  return {plan.operation(), std::move(inputs), worker, plan.label()};
}

}  // namespace

void WritePlan(const PlannedQuery& plan, proto::StoredQuery& stored) {
  stored.set_placement(plan.placement);
  stored.set_definition(plan.definition);
  *stored.mutable_outages() = ToProto(plan.outages);
  stored.mutable_quality()->insert(plan.quality.settings.begin(), plan.quality.settings.end());
  stored.set_takes_over_sink(plan.takes_over_sink);
  stored.mutable_slots()->insert(plan.forecast.slots.begin(), plan.forecast.slots.end());
  for (const Plan& fragment : plan.fragments) {
    proto::StoredQuery::Fragment& added = *stored.add_fragments();
    added.set_worker(fragment.worker());
    *added.mutable_plan() = ToProto(fragment);
  }
}

absl::StatusOr<PlannedQuery> ReadPlan(const std::string& name, const proto::StoredQuery& stored) {
  if (stored.fragments().empty()) return absl::DataLossError("It has no plan.");
  PlannedQuery plan{.name = name,
                    .placement = stored.placement(),
                    .definition = stored.definition(),
                    .outages = FromProto(stored.outages()),
                    .takes_over_sink = stored.takes_over_sink()};
  NES_ASSIGN_OR_RETURN(plan.quality,
                       Quality::Make({stored.quality().begin(), stored.quality().end()}));
  plan.forecast.slots = {stored.slots().begin(), stored.slots().end()};
  for (const proto::StoredQuery::Fragment& fragment : stored.fragments()) {
    NES_ASSIGN_OR_RETURN(const Plan read, FromProto(fragment.plan()));
    plan.fragments.push_back(WhollyOn(fragment.worker(), read));
  }
  return plan;
}

}  // namespace nes
