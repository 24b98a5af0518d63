// The methods of Coordinator that carry out a submitted script.
#include <algorithm>
#include <utility>

#include "absl/strings/str_join.h"
#include "absl/time/clock.h"

#include "nes-coordinator/coordinator.h"
#include "nes-coordinator/query/request_runner.h"

namespace nes {
namespace {

constexpr int kMostAttempts = 4;

// Not those that were running already, and have been submitted again.
QueryCatalog::Queries NewAmong(QueryCatalog::Queries queries) {
  std::erase_if(queries, std::mem_fn(&Query::has_started));
  return queries;
}

void GiveUp(const QueryCatalog::Queries& queries, const absl::Status& reason) {
  const absl::Time deadline = absl::Now() + kPreparationTime;
  for (const std::shared_ptr<Query>& query : queries) {
    query->Fail(reason);
    query->AwaitEnd(deadline);  // So that its name and its files are free for another try.
  }
}

std::string DescribeReplacement(const PlannedQuery& old) {
  bool has_state = false;
  for (const Plan& fragment : old.fragments)
    fragment.ForEach([&](const Plan& step) { has_state |= step.is_stateful(); });
  return absl::StrFormat("Query `%s` has been replaced. %s The new one opens its sources afresh.",
                         old.name,
                         has_state ? "Its state is not kept, so its open windows are dropped."
                                   : "It had no state to keep.");
}

// For a script that has been submitted before. Rows with a key only replace themselves.
void LeaveOutDoublingInserts(PlannedScript& planned) {
  const auto doubles = [](const PlannedChange& one) {
    return !one.change.rows.empty() && !one.change.sink.options.Has(kTableKey);
  };
  if (std::erase_if(planned.changes, doubles) > 0)
    planned.notes.emplace_back(
        "Since its queries are running, the script's INSERTs into tables without a key were left "
        "out.");
}

std::vector<std::string> WorkersWithoutStorage(const PlannedQuery& plan,
                                               const Registrations& connected) {
  std::vector<std::string> workers = plan.Workers();
  std::erase_if(workers, [&](const std::string& worker) {
    return connected.contains(worker) && connected.at(worker).identity() != 0;
  });
  return workers;
}

}  // namespace

absl::StatusOr<proto::Submission> Coordinator::Submit(const proto::Script& script,
                                                      absl::FunctionRef<bool()> has_left) {
  if (interrupted_run_) return ResumeRun(script);
  proto::Submission submission;
  SourceChanges::Round round;
  NES_RETURN_IF_ERROR(
      WithPlan(script, Purpose::kRun, /*needs_workers=*/true, [&](PlannedScript planned) {
        if (has_left()) return absl::CancelledError("The client has left.");
        NES_ASSIGN_OR_RETURN(submission, Execute(script, std::move(planned), round));
        return absl::OkStatus();
      }));
  for (const std::string& note : SourceChanges::Await(round)) submission.add_notes(note);
  return submission;
}

absl::StatusOr<proto::Submission> Coordinator::Execute(const proto::Script& script,
                                                       PlannedScript planned,
                                                       SourceChanges::Round& round) {
  proto::Submission submission;
  RequestRunner requests(planned.requests, submission);
  requests.BeforeDeployment(queries_);
  if (!planned.queries.empty() &&
      std::ranges::all_of(planned.queries, std::bind_front(&Coordinator::IsRunningAlready, this)))
    LeaveOutDoublingInserts(planned);
  NES_RETURN_IF_ERROR(ChangeTables(planned, /*after_queries=*/false));
  QueryCatalog::Queries running = queries_.Listed();
  const absl::StatusOr<QueryCatalog::Queries> prepared = AddPrepared(std::move(planned.queries));
  // Unavailable would bring another attempt, which would insert the rows again.
  if (!prepared.ok())
    return planned.changes.empty() ? prepared.status() : ForClient(prepared.status());
  const QueryCatalog::Queries& queries = *prepared;
  for (const std::string& note : planned.notes) submission.add_notes(note);
  for (const std::shared_ptr<Query>& query : queries) {
    proto::Submission::Query& entry = *submission.add_queries();
    entry.set_name(query->name());
    entry.set_returns_rows(query->returns_rows());
    entry.set_was_running(query->has_started());
    if (std::string note = ExplainVolatility(*query); !note.empty())
      submission.add_notes(std::move(note));
  }
  const QueryCatalog::Queries added = NewAmong(queries);
  if (absl::Status stored = Store(script, planned.catalog, added, submission); !stored.ok()) {
    GiveUp(added, stored);
    return stored;
  }
  Replace(added, submission);
  std::erase_if(running, std::mem_fn(&Query::has_ended));
  if (!running.empty()) {
    ClusterView after = View();
    const Catalog before = std::exchange(after.catalog, planned.catalog);
    round = source_changes_.Prepare(before, after, running);
  }
  for (const std::shared_ptr<Query>& query : added) query->Start();
  SourceChanges::Carry(round, running);
  requests.AfterDeployment(queries);
  const absl::Status changed = ChangeTables(planned, /*after_queries=*/true);

  const std::scoped_lock lock(catalog_mutex_);
  if (!settings_.launch_worker && catalog_.workers != planned.catalog.workers) survey_.NoteChange();
  catalog_ = std::move(planned.catalog);
  NES_RETURN_IF_ERROR(
      WithContext(changed, "The script's queries have started, but then it failed"));
  return submission;
}

// No error is Unavailable, since another attempt would insert some rows again.
absl::Status Coordinator::ChangeTables(const PlannedScript& planned, bool after_queries) {
  for (const auto& [worker, change, follows_queries] : planned.changes) {
    if (follows_queries != after_queries) continue;
    const absl::Status changed = inspections_.Change(worker, change);
    // Emptying only frees room, since nothing can name those rows any more.
    if (!change.rows.empty()) NES_RETURN_IF_ERROR(ForClient(changed));
  }
  return absl::OkStatus();
}

// Only now that the new ones are ready and stored, so that a refusal leaves the old ones running.
void Coordinator::Replace(const QueryCatalog::Queries& added, proto::Submission& submission) {
  for (const std::shared_ptr<Query>& query : added) {
    const std::shared_ptr<Query> old = queries_.Displace(query);
    if (old == nullptr) continue;
    *submission.add_dropped() = old->Status();
    submission.add_notes(DescribeReplacement(*old->plan()));
  }
}

// Only its worker knows that a stage has closed. The next attempt then does without that one.
absl::StatusOr<QueryCatalog::Queries> Coordinator::AddPrepared(std::vector<PlannedQuery> plans) {
  for (int attempt = 1;; ++attempt) {
    NES_ASSIGN_OR_RETURN(QueryCatalog::Queries queries, queries_.Add(plans));
    absl::Status prepared = Prepare(NewAmong(queries));
    if (prepared.ok()) return queries;
    if (!absl::IsAborted(prepared) || attempt == kMostAttempts) return prepared;
    for (size_t index = 0; index < plans.size(); ++index)
      plans[index].name = queries[index]->name();
  }
}

absl::Status Coordinator::Prepare(const QueryCatalog::Queries& queries) {
  const Registrations connected = workers_.connected();
  for (const std::shared_ptr<Query>& query : queries) {
    if (query->returns_rows()) {
      const ChannelEnd end{.query = query->id(),
                           .peer = "the sink's worker",
                           .worker = query->plan()->fragments.back().worker()};
      query->results().ReceiveFrom(ChannelReceiver::Open(channels_.MakeReceiverLine(end), end));
    } else if (WorkersWithoutStorage(*query->plan(), connected).empty() &&
               !query->plan()->uses_engine()) {
      query->MakeDurable(connected);
    }
    const bool shares = !query->is_durable() && query->plan()->may_share_operators();
    query->Prepare(shares ? stages_.Assign(query->plan()->fragments) : StageUses(),
                   /*describe_only=*/false);
  }
  const absl::Time deadline = absl::Now() + kPreparationTime;
  absl::Status status;
  for (const std::shared_ptr<Query>& query : queries) status.Update(query->AwaitPrepared(deadline));
  if (!status.ok())
    GiveUp(queries, absl::AbortedError("Another query of the same script could not start."));
  return status;
}

// Empty unless someone has taken steps to make it durable.
std::string Coordinator::ExplainVolatility(const Query& query) const {
  if (query.is_durable()) return "";
  if (!query.plan()->outages.gives_up_nothing()) {
    return absl::StrFormat(
        "Query `%s` is not durable, so a broken link fails it, whatever `max_wait` and `on_full` "
        "say. It needs an INTO, and --data-dir on each of its workers.",
        query.name());
  }
  if (query.returns_rows()) {
    if (!settings_.launch_worker || settings_.database == nullptr) return "";
    return absl::StrFormat("Query `%s` has no INTO, so it cannot be resumed.", query.name());
  }
  const std::shared_ptr<const PlannedQuery> plan = query.plan();
  const std::vector<std::string> lacking = WorkersWithoutStorage(*plan, workers_.connected());
  if (lacking.size() == plan->Workers().size() && settings_.database == nullptr) return "";
  if (plan->uses_engine())
    return absl::StrFormat("Query `%s` is not durable, since it uses another engine.",
                           query.name());
  return absl::StrFormat("Query `%s` is not durable: there is no --data-dir on `%s`.", query.name(),
                         absl::StrJoin(lacking, "` and `"));
}

}  // namespace nes
