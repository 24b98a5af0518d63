#include "nes-optimizer/distribution/distribute.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-optimizer/distribution/keys.h"
#include "nes-plan/plan_text.h"

namespace nes {
namespace {

// The parts of a union, which have yet to be brought together.
using Streams = std::vector<Plan>;

Plan UnionOn(const std::string& worker, Streams streams) {
  return streams.size() == 1 ? streams[0] : Plan(plan::Union{}, std::move(streams), worker);
}

// One stream from each worker, by name, so that each needs one channel and one partial aggregate.
Streams MergePerWorker(const Streams& streams) {
  std::map<std::string, Streams> groups;
  for (const Plan& stream : streams) groups[stream.worker()].push_back(stream);
  Streams merged;
  merged.reserve(groups.size());
  for (auto& [worker, group] : groups) merged.push_back(UnionOn(worker, std::move(group)));
  return merged;
}

bool MayBeIdle(const Plan& plan) {
  const auto* source = plan.As<plan::Source>();
  return source != nullptr ? source->connector.options.Has("idle_timeout")
                           : std::ranges::any_of(plan.inputs(), MayBeIdle);
}

// Whether one key can keep the operator's watermark from rising.
bool HoldsTimeByKey(const Plan& plan) {
  const auto* aggregate = plan.As<Aggregate>();
  if (aggregate != nullptr) return aggregate->runs.has_value();
  return plan.As<plan::Resample>() != nullptr || plan.As<plan::Match>() != nullptr;
}

// A state can be late only after idleness or an outage, or from an added source. Then it has to say
// how many rows are.
Aggregate CountingRowsIfStatesMayBeLate(const Plan& plan, bool may_be_late) {
  Aggregate aggregate = *plan.As<Aggregate>();
  aggregate.counts_rows = MayBeIdle(plan) || may_be_late;
  if (aggregate.counts_rows)
    aggregate.calls.push_back(AggregateCall::Make("COUNT", {}, {"#rows"}).value());
  return aggregate;
}

Aggregate Half(Aggregate aggregate, bool reads_states, bool writes_states) {
  aggregate.reads_states = reads_states;
  aggregate.writes_states = writes_states;
  return aggregate;
}

std::optional<Streams> SplitByTags(const Plan& plan, const std::vector<Streams>& sides) {
  const auto is_pinned = [&](const SplitKey& key) {
    return IsPinnedByTags(key, sides);
  };
  if (!std::ranges::equal(sides.front(), sides.back(), {}, &Plan::worker, &Plan::worker) ||
      std::ranges::none_of(ListSplitKeys(plan), is_pinned)) {
    return std::nullopt;
  }
  Streams parts;
  for (size_t part = 0; part < sides[0].size(); ++part) {
    std::vector<Plan> inputs;
    inputs.reserve(sides.size());
    for (const Streams& side : sides) inputs.push_back(side[part]);
    const std::string& worker = sides[0][part].worker();
    parts.emplace_back(plan.operation(), std::move(inputs), worker,
                       absl::StrCat(plan.label(), " of ", worker));
  }
  return parts;
}

class Distributor {
 public:
  explicit Distributor(const Distribution& distribution)
      : wanted_(distribution),
        router_(distribution.router),
        routes_(router_.To(distribution.sink)) {}

  bool has_spread() const { return has_spread_; }
  const absl::Status& status() const { return status_; }
  const std::set<std::string>& split_by_tags() const { return split_by_tags_; }

  // `is_paced` is whether its rows go on to wait for the watermark.
  Streams Split(const Plan& plan, bool is_paced) {
    if (plan.inputs().empty()) return {plan};
    if (plan.is_stateful()) return SplitStateful(plan, is_paced);
    Streams streams;
    for (const Plan& input : plan.inputs())
      std::ranges::move(Split(input, is_paced), std::back_inserter(streams));
    if (plan.As<plan::Union>() != nullptr) return streams;
    const bool is_pinned = plan.As<plan::Lookup>() != nullptr;
    for (Plan& stream : streams)
      stream = Plan(plan.operation(), {stream}, is_pinned ? plan.worker() : stream.worker());
    return streams;
  }

  // Takes streams along their routes, and unites those that meet, until they are one or, with
  // `stops_before_cloud`, about to enter the cloud. A `merge` follows each union before the sink.
  Streams Gather(const Streams& streams, const std::optional<Aggregate>& merge,
                 bool stops_before_cloud = false) const {
    std::map<std::pair<ptrdiff_t, WorkerIndex>, Streams> waiting;  // The furthest first.
    const auto arrive = [&](WorkerIndex worker, const Plan& stream) {
      waiting[{-static_cast<ptrdiff_t>(routes_.from[worker].hops), worker}].push_back(stream);
    };
    for (const Plan& stream : streams) arrive(router_.IndexOf(stream.worker()), stream);
    Streams gathered;
    while (!waiting.empty()) {
      auto here = waiting.extract(waiting.begin());
      const WorkerIndex worker = here.key().second;
      const bool have_met = here.mapped().size() > 1;
      Plan stream = UnionOn(router_.NameOf(worker), std::move(here.mapped()));
      if (have_met && merge && worker != wanted_.sink)
        stream = Plan(*merge, {stream}, stream.worker());
      if (stops_before_cloud ? IsAtCloud(worker) : waiting.empty()) {
        gathered.push_back(stream);
      } else {
        arrive(routes_.from[worker].next.to, stream);
      }
    }
    return gathered;
  }

 private:
  // Or one hop before it.
  bool IsAtCloud(WorkerIndex worker) const {
    return worker == wanted_.sink || router_.node(worker).is_cloud() ||
           router_.node(routes_.from[worker].next.to).is_cloud();
  }

  Streams SplitStateful(const Plan& plan, bool is_paced) {
    std::vector<Streams> sides;
    for (const Plan& input : plan.inputs())
      sides.push_back(MergePerWorker(Split(input, plan.PacesInputs(is_paced))));
    if (plan.As<plan::Delegate>() != nullptr) {
      for (Streams& side : sides) side = Gather(side, std::nullopt);
      return {Unite(plan.operation(), sides).On(plan.worker())};
    }
    // The rest of such an aggregate is a Delegate.
    if (const auto* partial = plan.As<Aggregate>(); partial != nullptr && partial->writes_states) {
      for (Plan& stream : sides[0]) stream = Plan(*partial, {stream}, stream.worker());
      return sides[0];
    }
    return SplitOwn(plan, std::move(sides), is_paced);
  }

  Streams SplitOwn(const Plan& plan, std::vector<Streams> sides, bool is_paced) {
    const std::vector<SplitKey> keys = ListSplitKeys(plan);
    // A share that is ahead would be paused, and with it the input that the others need to catch
    // up.
    const bool may_drift = is_paced && HoldsTimeByKey(plan);
    const bool spreads = wanted_.parallelism > 1 && !keys.empty() && !may_drift;
    if (auto parts = spreads ? std::nullopt : SplitByTagsIfWanted(plan, sides))
      return *std::move(parts);
    PlanOperator operation = plan.operation();
    std::optional<Aggregate> merge;
    const bool is_at_sink =
        sides[0].size() == 1 && sides[0][0].worker() == router_.NameOf(wanted_.sink);
    if (plan.As<Aggregate>() != nullptr && !plan.As<Aggregate>()->runs && !is_at_sink) {
      const Aggregate whole = CountingRowsIfStatesMayBeLate(plan, wanted_.may_be_late);
      const Aggregate partial = Half(whole, /*reads_states=*/false, /*writes_states=*/true);
      for (Plan& stream : sides[0]) stream = Plan(partial, {stream}, stream.worker());
      merge = Half(whole, /*reads_states=*/true, /*writes_states=*/true);
      operation = Half(whole, /*reads_states=*/true, /*writes_states=*/false);
    }
    for (Streams& side : sides) side = Gather(side, merge, /*stops_before_cloud=*/spreads);
    if (spreads) return Spread(operation, plan.label(), sides, keys);
    return {Unite(operation, sides).Labelled(plan.label())};
  }

  std::optional<Streams> SplitByTagsIfWanted(const Plan& plan, const std::vector<Streams>& sides) {
    const Lineage* lineage = wanted_.lineage;
    if (lineage == nullptr ? !wanted_.splits_by_tags
                           : !lineage->split_by_tags.contains(plan.label()))
      return std::nullopt;
    std::optional<Streams> parts = SplitByTags(plan, sides);
    if (parts) {
      split_by_tags_.insert(plan.label());
    } else if (lineage != nullptr) {
      status_.Update(InvalidInput(
          "\"%s\" runs apart for each worker's tags. So each worker must have tags of its own, and "
          "for a join both sides. Change the sources, or submit the query anew.",
          DescribeOperator(plan)));
    }
    return parts;
  }

  // REQUIRES: each side is one stream.
  Plan Unite(const PlanOperator& operation, const std::vector<Streams>& sides) const {
    std::vector<Plan> inputs;
    WorkerIndex worker = router_.IndexOf(sides[0][0].worker());
    for (const Streams& side : sides) {
      inputs.push_back(side[0]);
      worker = routes_.MeetingPoint(worker, router_.IndexOf(side[0].worker()));
    }
    return {operation, std::move(inputs), router_.NameOf(worker)};
  }

  Streams Spread(const PlanOperator& operation, const std::string& label,
                 std::vector<Streams> sides, const std::vector<SplitKey>& keys) {
    has_spread_ = true;
    for (Streams& side : sides) {
      // Shares of one Plan object are one stream's, and two sides may have read the same object.
      for (Plan& stream : side) stream = stream.On(stream.worker());
    }
    const std::vector<WorkerIndex>& clouds = router_.CloudsNear(wanted_.sink);
    Streams parts;
    for (size_t part = 0; part < wanted_.parallelism; ++part) {
      const std::string& worker = router_.NameOf(clouds[part % clouds.size()]);
      std::vector<Plan> inputs;
      for (size_t side = 0; side < sides.size(); ++side) {
        plan::Share share{.index = part, .count = wanted_.parallelism};
        for (const SplitKey& key : keys) share.key_columns.push_back(key[side]);
        Streams shares;
        for (const Plan& stream : sides[side])
          shares.emplace_back(share, std::vector{stream}, stream.worker());
        inputs.push_back(UnionOn(worker, std::move(shares)));
      }
      parts.emplace_back(operation, std::move(inputs), worker,
                         absl::StrCat(label, " share ", part));
    }
    return parts;
  }

  const Distribution& wanted_;
  const Router& router_;
  const Routes& routes_;
  bool has_spread_ = false;
  std::set<std::string> split_by_tags_;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<Pieces> Distribute(const Plan& plan, const Distribution& distribution) {
  const size_t clouds = distribution.router.CloudsNear(distribution.sink).size();
  // A running query keeps its shares, so they may have to move closer together.
  const size_t needed = distribution.lineage == nullptr ? distribution.parallelism : 1;
  if (distribution.parallelism > 1 && clouds < needed) {
    return InvalidInput(
        "`parallelism` is %d, but the sink has a way to only %s. Lower it, or add workers with "
        "tier = 'cloud'.",
        distribution.parallelism, CountOf(clouds, "cloud worker"));
  }
  Distributor distributor(distribution);
  const Streams streams = distributor.Split(plan, /*is_paced=*/false);
  NES_RETURN_IF_ERROR(distributor.status());
  if (distribution.parallelism > 1 && !distributor.has_spread()) {
    return InvalidInput(
        "`parallelism` spreads GROUP BY, PARTITION BY, and joins on equal columns of one type. "
        "This query has none that can be spread, so leave it out. docs/placement.md says which.");
  }
  return Pieces{distributor.Gather(streams, std::nullopt).front(), distributor.split_by_tags()};
}

}  // namespace nes
