#include "nes-worker/fragment/pipeline_builder.h"

#include <future>
#include <utility>

#include "nes-compiler/compiler.h"
#include "nes-federation/delegate_operator.h"
#include "nes-operators/aggregate/aggregate.h"
#include "nes-operators/aggregate/early_reports.h"
#include "nes-operators/alignment/as_of_join.h"
#include "nes-operators/alignment/resample.h"
#include "nes-operators/apply.h"
#include "nes-operators/clustering/clustering.h"
#include "nes-operators/inference/inference.h"
#include "nes-operators/join/window_join.h"
#include "nes-operators/limit.h"
#include "nes-operators/lookup/lookup.h"
#include "nes-operators/ordered/lookback.h"
#include "nes-operators/pattern/match.h"
#include "nes-operators/unnest.h"
#include "nes-operators/windows/sort.h"
#include "nes-runtime/dataflow/ended_feed.h"
#include "nes-runtime/input/source_feed.h"

namespace nes {
namespace {

absl::StatusOr<Bookmark> OpenBookmark(const plan::Source& source, size_t pipeline,
                                      const PipelineBuilder& builder) {
  const FragmentStore* store = builder.store;
  const std::optional<Progress> earlier =
      store == nullptr ? std::nullopt : store->ProgressOf(pipeline);
  if (!earlier) return Bookmark::Open(source, builder.connectors, /*is_durable=*/store != nullptr);
  NES_ASSIGN_OR_RETURN(const proto::StoredSource stored, store->ReadSource(pipeline));
  return Bookmark::Restore(source, builder.connectors, stored, *earlier);
}

absl::StatusOr<std::unique_ptr<Feed>> OpenSource(const Plan& plan, size_t pipeline,
                                                 const PipelineBuilder& builder) {
  if (builder.store != nullptr) {
    const Progress earlier = builder.store->ProgressOf(pipeline).value_or(Progress());
    if (earlier.ended) return MakeEndedFeed(earlier);
  }
  const plan::Source& source = *plan.As<plan::Source>();
  std::unique_ptr<const Transform> event_time;
  if (source.event_time) {
    NES_ASSIGN_OR_RETURN(event_time,
                         CompileTransform(plan.schema(), EventTimeSteps(source), builder.code));
  }
  auto feed = std::make_unique<SourceFeed>(source, std::move(event_time), builder.connectors.io,
                                           builder.operators.statistics, builder.pacer);
  if (!builder.inherited.contains(plan.label())) {
    NES_ASSIGN_OR_RETURN(Bookmark bookmark, OpenBookmark(source, pipeline, builder));
    feed->ReadFrom(std::move(bookmark));
  }
  return feed;
}

// Null if the keys are the whole condition.
absl::StatusOr<std::unique_ptr<const Transform>> CompileRest(const PairLayout& layout,
                                                             CodeCache& code) {
  if (layout.rest.empty()) return nullptr;
  return CompileTransform(layout.pair, PairSteps(layout), code);
}

absl::StatusOr<std::unique_ptr<Operator>> OpenJoin(const Plan& plan,
                                                   const PipelineBuilder& builder) {
  JoinLayout layout(plan);
  NES_ASSIGN_OR_RETURN(std::unique_ptr<const Transform> rest, CompileRest(layout, builder.code));
  return MakeWindowJoin(std::move(layout), std::move(rest), builder.operators);
}

absl::StatusOr<std::unique_ptr<Operator>> OpenMatch(const Plan& plan,
                                                    const PipelineBuilder& builder) {
  const plan::Match& match = *plan.As<plan::Match>();
  CompiledConditions conditions(match.variables.size());
  for (size_t variable = 0; variable < conditions.size(); ++variable) {
    const std::optional<Expression>& condition = match.variables[variable].condition;
    if (!condition) continue;
    NES_ASSIGN_OR_RETURN(conditions[variable],
                         CompileTransform(plan.schema(), TestSteps(*condition), builder.code));
  }
  return MakeMatch(match, plan.input().schema(), std::move(conditions), builder.operators);
}

absl::StatusOr<std::unique_ptr<Operator>> OpenAggregate(const Aggregate& aggregate,
                                                        const PipelineBuilder& builder) {
  MakeOperator make = [aggregate, &code = builder.code,
                       context = builder.operators]() -> absl::StatusOr<std::unique_ptr<Operator>> {
    NES_ASSIGN_OR_RETURN(auto combiner, CompileCombiner(aggregate, code));
    return MakeAggregate(aggregate, std::move(combiner), context);
  };
  if (!aggregate.early_interval || aggregate.writes_states) return make();
  return AddEarlyReports(aggregate, std::move(make), builder.operators);
}

absl::StatusOr<std::unique_ptr<Operator>> OpenOperator(const Plan& plan,
                                                       const PipelineBuilder& builder) {
  const Schema& input = plan.input().schema();
  if (const auto* aggregate = plan.As<Aggregate>()) return OpenAggregate(*aggregate, builder);
  if (plan.As<plan::Delegate>() != nullptr) {
    if (builder.store != nullptr) return InvalidInput("A query on another engine is not durable.");
    return OpenDelegate(plan, builder.operators, builder.connectors);
  }
  if (const auto* lookback = plan.As<plan::Lookback>())
    return MakeLookback(*lookback, input, builder.operators);
  if (const auto* sort = plan.As<plan::Sort>()) return MakeSort(*sort, input, builder.operators);
  if (const auto* limit = plan.As<plan::Limit>()) return MakeLimit(*limit, input);
  if (const auto* resample = plan.As<plan::Resample>())
    return MakeResample(*resample, input, builder.operators);
  if (const auto* dbscan = plan.As<plan::Dbscan>())
    return MakeClustering(*dbscan, input, builder.operators);
  if (plan.As<plan::AsOfJoin>() != nullptr) return MakeAsOfJoin(plan, builder.operators);
  return plan.As<plan::Match>() != nullptr ? OpenMatch(plan, builder) : OpenJoin(plan, builder);
}

absl::StatusOr<std::unique_ptr<Expander>> OpenLookup(const Plan& plan,
                                                     const PipelineBuilder& builder) {
  const plan::CachedTable& table = plan.As<plan::Lookup>()->table;
  LookupParts parts{.layout = LayOutLookup(plan)};
  const std::array inputs = {table.source.schema, plan.input().schema()};
  for (size_t side = 0; side < inputs.size(); ++side) {
    const Step add_keys = MapProject(parts.layout.sides[side].with_keys, inputs[side]);
    NES_ASSIGN_OR_RETURN(parts.add_keys[side],
                         CompileTransform(inputs[side], {add_keys}, builder.code));
  }
  NES_ASSIGN_OR_RETURN(parts.rest, CompileRest(parts.layout, builder.code));
  parts.table = builder.tables.Open(table, builder.connectors);
  return MakeLookup(plan, std::move(parts));
}

absl::StatusOr<std::unique_ptr<Expander>> OpenExpander(const Plan& plan,
                                                       const PipelineBuilder& builder) {
  if (const auto* unnest = plan.As<plan::Unnest>())
    return MakeUnnest(*unnest, plan.input().schema());
  if (const auto* apply = plan.As<plan::Apply>()) return MakeApply(*apply, plan.input().schema());
  if (const auto* infer = plan.As<plan::Infer>())
    return MakeInference(*infer, plan.input().schema());
  return OpenLookup(plan, builder);
}

absl::StatusOr<Expansion> OpenExpansion(const ExpansionPlan& planned,
                                        const PipelineBuilder& builder) {
  Expansion opened;
  NES_ASSIGN_OR_RETURN(opened.expander, OpenExpander(planned.expansion, builder));
  NES_ASSIGN_OR_RETURN(opened.transform,
                       CompileTransform(planned.expansion.schema(), planned.steps, builder.code));
  return opened;
}

// They have yet to get their feeds and targets.
absl::StatusOr<std::vector<Pipeline>> CompileSteps(const std::vector<PipelinePlan>& plans,
                                                   const PipelineBuilder& builder) {
  std::vector<Pipeline> pipelines;
  for (const PipelinePlan& planned : plans) {
    Pipeline& pipeline =
        pipelines.emplace_back(Pipeline{.side = planned.side, .is_paced = planned.is_paced});
    NES_ASSIGN_OR_RETURN(pipeline.transform,
                         CompileTransform(planned.input, planned.steps, builder.code));
    for (const ExpansionPlan& expansion : planned.expansions) {
      NES_ASSIGN_OR_RETURN(pipeline.expansions.emplace_back(), OpenExpansion(expansion, builder));
    }
  }
  return pipelines;
}

}  // namespace

absl::StatusOr<std::vector<Pipeline>> PipelineBuilder::Build(
    const std::vector<PipelinePlan>& plans) const {
  // Opening the feeds takes about as long, since they sample files and compile too.
  auto compiled = std::async(std::launch::async, [&] { return CompileSteps(plans, *this); });
  std::vector<std::unique_ptr<Feed>> feeds;
  std::vector<Operator*> targets;  // For each pipeline, its feed if that is an operator.
  for (const PipelinePlan& planned : plans) {
    if (planned.origin.inputs().empty() || planned.is_shared) {
      const bool is_source = planned.origin.As<plan::Source>() != nullptr;
      const size_t index = feeds.size();
      NES_ASSIGN_OR_RETURN(feeds.emplace_back(), is_source
                                                     ? OpenSource(planned.origin, index, *this)
                                                     : open_import(planned, index));
      targets.push_back(nullptr);
    } else {
      NES_ASSIGN_OR_RETURN(std::unique_ptr<Operator> stateful, OpenOperator(planned.origin, *this));
      targets.push_back(stateful.get());
      feeds.push_back(std::move(stateful));
    }
  }
  NES_ASSIGN_OR_RETURN(std::vector<Pipeline> pipelines, compiled.get());
  for (size_t index = 0; index < plans.size(); ++index) {
    pipelines[index].feed = std::move(feeds[index]);
    if (const std::optional<size_t> target = plans[index].target)
      pipelines[index].target = targets[*target];
  }
  return pipelines;
}

}  // namespace nes
