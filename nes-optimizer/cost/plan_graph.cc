#include "nes-optimizer/cost/plan_graph.h"

#include <algorithm>
#include <utility>

#include "nes-common/overloaded.h"
#include "nes-plan/analysis/plugin_needs.h"
#include "nes-plan/plan_text.h"

namespace nes {
namespace {

using Role = GraphOperator::Role;

constexpr double kUsualRate = 1000;
constexpr double kUsualTextBytes = 16;
constexpr double kNanosecond = 1e-9;
constexpr double kMegabyte = 1e6;

GraphOperator Working(Role role, double selectivity, double nanoseconds, double megabytes) {
  return {.role = role,
          .selectivity = selectivity,
          .cost = nanoseconds * kNanosecond,
          .memory = megabytes * kMegabyte,
          .takes_slot = true};
}

GraphOperator Usual(const Aggregate& aggregate) {
  if (aggregate.runs) return Working(Role::kHeavy, 0.1, 60, 8);
  const double selectivity = aggregate.reads_states ? 0.5 : 0.02;
  return Working(aggregate.writes_states ? Role::kLight : Role::kHeavy, selectivity, 15, 8);
}

// The costs are about those in docs/performance.md.
GraphOperator Usual(const Plan& plan) {
  return std::visit(Overloaded{
                        [](const plan::Source&) {
                          return GraphOperator{.rate = kUsualRate, .cost = 10 * kNanosecond};
                        },
                        [](const plan::Filter&) { return Working(Role::kLight, 0.5, 5, 0); },
                        [](const plan::Project&) { return GraphOperator{.cost = 5 * kNanosecond}; },
                        [](const plan::Unnest&) { return Working(Role::kLight, 4, 20, 0); },
                        [](const plan::Lookup&) { return Working(Role::kLight, 1, 20, 8); },
                        [](const plan::Apply&) { return Working(Role::kLight, 1, 20, 0); },
                        [](const plan::Infer&) { return Working(Role::kLight, 1, 2000, 32); },
                        [](const plan::AsOfJoin&) { return Working(Role::kHeavy, 0.5, 60, 8); },
                        [](const plan::Resample&) { return Working(Role::kHeavy, 1, 60, 8); },
                        [](const plan::Match&) { return Working(Role::kHeavy, 0.1, 150, 8); },
                        [](const plan::Dbscan&) { return Working(Role::kHeavy, 1, 1500, 32); },
                        [](const plan::Limit&) { return Working(Role::kLight, 1, 5, 0); },
                        [](const Aggregate& aggregate) { return Usual(aggregate); },
                        [](const plan::Join&) { return Working(Role::kHeavy, 0.5, 30, 32); },
                        [](const plan::Lookback&) { return Working(Role::kHeavy, 1, 60, 8); },
                        [](const plan::Sort&) { return Working(Role::kHeavy, 1, 100, 32); },
                        [](const plan::Delegate&) { return Working(Role::kHeavy, 0.1, 100, 1); },
                        [](const plan::Share& share) {
                          return GraphOperator{
                              .role = Role::kFollower,
                              .selectivity = 1.0 / static_cast<double>(share.count)};
                        },
                        [](const auto&) { return GraphOperator(); },
                    },
                    plan.operation());
}

GraphOperator Estimate(const Plan& plan, const Recall& recall) {
  GraphOperator step = Usual(plan);
  const Observation observed = recall ? recall(plan) : Observation();
  step.rate = observed.rate.value_or(step.rate);
  step.selectivity = observed.selectivity.value_or(step.selectivity);
  step.cost = observed.cost.value_or(step.cost);
  const auto* source = plan.As<plan::Source>();
  if (source != nullptr && source->connector.options.Has("expected_rate")) {
    step.rate = source->connector.options.GetNumber("expected_rate");
  }
  step.name = DescribeOperator(plan);
  step.plugins = PluginsNeededBy(plan);
  step.is_waypoint = plan.is_hosted();
  return step;
}

double MeasureRow(const Schema& schema, const std::vector<bool>& wanted) {
  double bytes = 0;
  for (size_t index = 0; index < schema.size(); ++index) {
    const Type type = schema[index].type;
    if (wanted[index])
      bytes += IsStoredAsText(type) ? kUsualTextBytes : static_cast<double>(WidthOf(type));
  }
  return std::max(bytes, 1.0);
}

// Which of an input's columns matter, given which of the operator's own do.
std::vector<bool> ColumnsRead(const Plan& plan, const Plan& input, std::vector<bool> wanted) {
  if (const auto* filter = plan.As<plan::Filter>()) {
    filter->condition.MarkColumns(wanted);
    return wanted;
  }
  const auto* project = plan.As<plan::Project>();
  std::vector<bool> read(input.schema().size(), project == nullptr);
  if (project != nullptr) {
    for (const Expression& expression : project->expressions) expression.MarkColumns(read);
  }
  return read;
}

bool ReadsShares(const Plan& plan) {
  if (plan.inputs().empty()) return false;
  const Plan& input = plan.input();
  return input.As<plan::Share>() != nullptr ||
         (input.As<plan::Union>() != nullptr && ReadsShares(input));
}

struct Builder {
  const Router& router;
  const Recall& recall;
  bool ships_all_columns;
  PlanGraph& result;
  absl::flat_hash_map<const void*, size_t> shared = {};

  size_t Add(const Plan& plan, std::vector<bool> wanted) {
    GraphOperator step = Estimate(plan, recall);
    step.row_bytes =
        MeasureRow(plan.schema(), ships_all_columns ? std::vector(wanted.size(), true) : wanted);
    if (plan.inputs().empty() || step.is_waypoint || ReadsShares(plan))
      step.pin = router.IndexOf(plan.worker());
    for (const Plan& input : plan.inputs()) {
      const bool is_shared = plan.As<plan::Share>() != nullptr;
      step.inputs.push_back(is_shared ? AddOnce(input)
                                      : Add(input, ColumnsRead(plan, input, wanted)));
    }
    result.graph.push_back(std::move(step));
    result.plans.push_back(plan);
    result.wanted.push_back(std::move(wanted));
    return result.graph.size() - 1;
  }

  size_t AddOnce(const Plan& plan) {
    if (const auto found = shared.find(plan.identity()); found != shared.end())
      return found->second;
    const size_t step = Add(plan, std::vector(plan.schema().size(), true));
    shared[plan.identity()] = step;
    return step;
  }
};

}  // namespace

PlanGraph::PlanGraph(const Plan& plan, const Router& router, const Recall& recall,
                     bool ships_all_columns) {
  Builder{router, recall, ships_all_columns, *this}.Add(plan,
                                                        std::vector(plan.schema().size(), true));
  graph.back().pin = router.IndexOf(plan.worker());
}

}  // namespace nes
