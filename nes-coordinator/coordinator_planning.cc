// The methods of Coordinator that plan and explain a script, and get the workers that it needs.
#include <set>
#include <utility>

#include "absl/strings/str_join.h"
#include "absl/time/clock.h"

#include "nes-coordinator/coordinator.h"
#include "nes-coordinator/planning/explanation.h"

namespace nes {
namespace {

std::set<std::string> MissingWorkers(absl::Span<const PlannedQuery> queries,
                                     const Registrations& connected) {
  std::set<std::string> missing;
  for (const PlannedQuery& query : queries) {
    for (const std::string& worker : query.Workers()) {
      if (!connected.contains(worker)) missing.insert(worker);
    }
  }
  return missing;
}

}  // namespace

absl::Status Coordinator::WithPlan(const proto::Script& script, Purpose purpose, bool needs_workers,
                                   absl::FunctionRef<absl::Status(PlannedScript)> use) {
  const auto attempt = [&] {
    const std::scoped_lock lock(submission_mutex_);
    const ClusterView cluster = View();
    NES_ASSIGN_OR_RETURN(PlannedScript planned, MakePlan(script, purpose, cluster));
    if (needs_workers) {
      std::vector<PlannedQuery> fresh = planned.queries;
      if (purpose == Purpose::kRun)
        std::erase_if(fresh, std::bind_front(&Coordinator::IsRunningAlready, this));
      // By the view that the plan was made from: a worker that came since may change the routes.
      std::set<std::string> missing = MissingWorkers(fresh, cluster.connected);
      for (const PlannedChange& change : planned.changes) {
        if (!change.change.rows.empty() && !cluster.connected.contains(change.worker))
          missing.insert(change.worker);
      }
      NES_RETURN_IF_ERROR(Provide(missing));
    }
    return use(std::move(planned));
  };
  const absl::Time deadline = absl::Now() + settings_.worker_wait;
  while (true) {
    const uint64_t arrivals = workers_.arrivals();
    absl::Status status = attempt();
    if (!absl::IsUnavailable(status)) return status;
    if (settings_.launch_worker || !workers_.AwaitArrival(arrivals, deadline))
      return ForClient(status);
  }
}

// It does without the workers that are out of reach if it can. But a script that is submitted again
// may well name them.
absl::StatusOr<PlannedScript> Coordinator::MakePlan(const proto::Script& script, Purpose purpose,
                                                    ClusterView cluster) {
  const AskWorker ask = std::bind_front(&Coordinator::Inspect, this);
  absl::StatusOr<PlannedScript> planned = PlanScript(script, purpose, cluster, ask);
  Registrations absent = planned.ok() ? Registrations() : ListAbsentWorkers();
  if (absent.empty()) return planned;
  cluster.connected.merge(absent);
  return PlanScript(script, purpose, cluster, ask);
}

bool Coordinator::IsRunningAlready(const PlannedQuery& plan) const {
  const absl::StatusOr<std::shared_ptr<Query>> namesake = queries_.Get(plan.name);
  return namesake.ok() && (*namesake)->RunsAs(plan.definition);
}

absl::StatusOr<proto::Explanation> Coordinator::Explain(const proto::Script& script,
                                                        bool with_mlir) {
  proto::Explanation explanation;
  NES_RETURN_IF_ERROR(
      WithPlan(script, Purpose::kExplain, with_mlir, [&](const PlannedScript& planned) {
        std::vector<std::string> texts;
        for (const PlannedQuery& plan : planned.queries) {
          NES_ASSIGN_OR_RETURN(texts.emplace_back(), Describe(plan, with_mlir));
        }
        size_t inserted = 0;
        for (const auto& [queries_before, content] : planned.requests) {
          const auto* plan = std::get_if<PlannedQuery>(&content);
          if (plan == nullptr) continue;
          const auto position = static_cast<ptrdiff_t>(queries_before + inserted++);
          texts.insert(texts.begin() + position, ExplainQuery(*plan));
        }
        explanation.set_text(absl::StrJoin(texts, "\n"));
        for (const std::string& note : planned.notes) explanation.add_notes(note);
        return absl::OkStatus();
      }));
  return explanation;
}

absl::StatusOr<std::string> Coordinator::Describe(const PlannedQuery& plan, bool with_mlir) {
  if (!with_mlir) return ExplainQuery(plan);
  const std::shared_ptr<Query> query = queries_.AddUnlisted(plan);
  query->Prepare({}, /*describe_only=*/true);
  NES_RETURN_IF_ERROR(query->AwaitPrepared(absl::Now() + kPreparationTime));
  GeneratedCode code;
  for (const std::string& worker : plan.Workers()) code[worker] = query->GeneratedCode(worker);
  return ExplainQuery(plan, code);
}

absl::StatusOr<Inspection> Coordinator::Inspect(const std::string& worker,
                                                const InspectionRequest& request) {
  if (!workers_.connected().contains(worker)) NES_RETURN_IF_ERROR(Provide({worker}));
  return inspections_.Ask(worker, request);
}

absl::Status Coordinator::ProvideWorkersOf(const PlannedQuery& plan) {
  return Provide(MissingWorkers({&plan, 1}, workers_.connected()));
}

absl::Status Coordinator::Provide(const std::set<std::string>& missing) {
  return settings_.launch_worker ? Launch(missing) : ReportMissing(missing);
}

absl::Status Coordinator::Launch(const std::set<std::string>& missing) {
  for (const std::string& worker : missing) {
    if (workers_.connected().contains(worker)) continue;  // Planning has needed it already.
    const uint64_t arrivals = workers_.arrivals();
    NES_RETURN_IF_ERROR(settings_.launch_worker(worker, address()));
    workers_.AwaitArrival(arrivals, absl::Now() + kPreparationTime);
  }
  return absl::OkStatus();
}

absl::Status Coordinator::ReportMissing(const std::set<std::string>& missing) const {
  if (missing.empty()) return absl::OkStatus();
  std::string message;
  for (const std::string& worker : missing) {
    absl::StrAppendFormat(&message,
                          "%sWorker `%s` has not registered. Start it with `nes-worker --name %s "
                          "--coordinator %s`.",
                          message.empty() ? "" : "\n", worker, worker, address().ToString());
  }
  return absl::UnavailableError(message);
}

}  // namespace nes
