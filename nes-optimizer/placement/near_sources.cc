// The strategies that work on rows where they arise. They differ in where streams come together.
#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "nes-optimizer/placement/strategy.h"

namespace nes {
namespace {

// Where to run an operator that needs all rows of `inputs`.
using Gathering = std::string (*)(const std::vector<Plan>& inputs, const Routes& routes);

std::string AtMeetingPoint(const std::vector<Plan>& inputs, const Routes& routes) {
  std::string worker = inputs[0].worker();
  for (const Plan& input : inputs) worker = routes.MeetingPoint(worker, input.worker());
  return worker;
}

std::string AtDestination(const std::vector<Plan>& /*inputs*/, const Routes& routes) {
  return routes.destination();
}

Plan UnionOn(const std::string& worker, std::vector<Plan> inputs) {
  return inputs.size() == 1 ? inputs[0] : Plan(plan::Union{}, std::move(inputs), worker);
}

// One stream from each worker, so that each needs one channel and one partial aggregate.
std::vector<Plan> MergePerWorker(const std::vector<Plan>& inputs) {
  std::map<std::string, std::vector<Plan>> groups;
  for (const Plan& input : inputs) groups[input.worker()].push_back(input);
  std::vector<Plan> streams;
  streams.reserve(groups.size());
  for (auto& [worker, group] : groups) streams.push_back(UnionOn(worker, std::move(group)));
  return streams;
}

bool MayBeIdle(const Plan& plan) {
  const auto* source = plan.As<plan::Source>();
  return source != nullptr ? source->connector.options.Has("idle_timeout")
                           : std::ranges::any_of(plan.inputs(), MayBeIdle);
}

// Only after idleness can a state be late, and then it has to say how many rows are.
void CountRowsIfStatesMayBeLate(const std::vector<Plan>& streams, Aggregate& aggregate) {
  if (std::ranges::none_of(streams, MayBeIdle)) return;
  aggregate.calls.push_back(AggregateCall::Make("COUNT", {}, {"#rows"}).value());
  aggregate.counts_rows = true;
}

Plan PlaceAggregate(Aggregate whole, std::vector<Plan> streams, const std::string& worker) {
  if (streams.size() == 1 && streams[0].worker() == worker) return {whole, streams, worker};
  CountRowsIfStatesMayBeLate(streams, whole);
  Aggregate partial = whole;
  partial.writes_states = true;
  for (Plan& stream : streams) stream = Plan(partial, {stream}, stream.worker());
  Aggregate final = whole;
  final.reads_states = true;
  return {std::move(final), {UnionOn(worker, std::move(streams))}, worker};
}

template <Gathering Gather>
Plan Place(const Plan& plan, const Routes& routes);

// The streams whose union is `plan`, placed, and not yet brought together.
template <Gathering Gather>
std::vector<Plan> PlaceStreams(const Plan& plan, const Routes& routes) {
  std::vector<Plan> streams = plan.As<plan::Union>() != nullptr ? plan.inputs() : std::vector{plan};
  for (Plan& stream : streams) stream = Place<Gather>(stream, routes);
  return MergePerWorker(streams);
}

template <Gathering Gather>
Plan Place(const Plan& plan, const Routes& routes) {
  if (plan.inputs().empty()) return plan;
  if (plan.As<plan::Union>() != nullptr) {
    const std::vector<Plan> streams = PlaceStreams<Gather>(plan, routes);
    return UnionOn(Gather(streams, routes), streams);
  }
  if (const auto* aggregate = plan.As<Aggregate>(); aggregate != nullptr && !aggregate->runs) {
    const std::vector<Plan> streams = PlaceStreams<Gather>(plan.input(), routes);
    return PlaceAggregate(*aggregate, streams, Gather(streams, routes));
  }
  std::vector<Plan> inputs = plan.inputs();
  for (Plan& input : inputs) input = Place<Gather>(input, routes);
  const std::string worker = plan.window() == nullptr ? inputs[0].worker() : Gather(inputs, routes);
  return {plan.operation(), std::move(inputs), worker};
}

const PlacementRegistration kFog({
    .name = "fog",
    .summary = "Each operator runs as near its sources as it can. An aggregate over several "
               "workers starts on each, and finishes where their routes meet.",
    .place = Place<AtMeetingPoint>,
});

const PlacementRegistration kNes({
    .name = "nes",
    .summary =
        "Filters, projections and partial aggregates run at the sources, and the rest on the "
        "sink's worker.",
    .place = Place<AtDestination>,
});

}  // namespace
}  // namespace nes
