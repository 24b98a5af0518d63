#include "nes-coordinator/coordinator.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "grpcpp/impl/service_type.h"

#include "nes-coordinator/api/client_service.h"
#include "nes-coordinator/planning/explanation.h"
#include "nes-coordinator/planning/listing.h"
#include "nes-coordinator/planning/topology_report.h"
#include "nes-coordinator/query/request_runner.h"
#include "nes-plan/history.h"

namespace nes {
namespace {

constexpr auto kTick = std::chrono::seconds(1);
constexpr int kMostAttempts = 4;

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

void AddRunning(const std::string& name, const PlannedQuery& query, ClusterView& cluster) {
  cluster.slots[name] = query.forecast.slots;
  if (std::string id = HistoryIdOf(query.fragments.back()); !id.empty())
    cluster.stream_writers[std::move(id)] = name;
  if (!query.lineage.has_grown) return;
  query.whole->ForEach([&](const Plan& step) {
    const auto* source = step.As<plan::Source>();
    if (source != nullptr && source->physical_id != 0) cluster.grown.insert(source->physical_id);
  });
}

// For an embedded cluster, where nobody would start a failed stream again.
void FailReadersOfFailedStreams(const QueryCatalog::Queries& queries) {
  std::map<std::string, std::string> failed;  // Their names, by id.
  for (const std::shared_ptr<Query>& query : queries) {
    const std::string id = HistoryIdOf(query->plan()->fragments.back());
    if (!id.empty() && query->Status().state() == "failed") failed[id] = query->name();
  }
  if (failed.empty()) return;
  for (const std::shared_ptr<Query>& query : queries) {
    for (const Plan& source : query->plan()->Sources()) {
      const auto stream = failed.find(HistoryIdOf(source));
      if (stream != failed.end())
        query->Fail(absl::AbortedError("The stream `" + stream->second + "` has failed."));
    }
  }
}

proto::Command::Welcome MakeWelcome(const SqliteFile* database) {
  proto::Command::Welcome welcome;
  welcome.set_identity(database != nullptr ? database->identity() : MakeUniqueNumber());
  welcome.set_is_durable(database != nullptr);
  return welcome;
}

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

// To a client, Unavailable means that the coordinator itself cannot be reached.
absl::Status ForClient(const absl::Status& status) {
  if (!absl::IsUnavailable(status)) return status;
  absl::Status changed = absl::FailedPreconditionError(status.message());
  status.ForEachPayload([&](absl::string_view name, const absl::Cord& payload) {
    changed.SetPayload(name, payload);
  });
  return changed;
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

}  // namespace

Coordinator::Coordinator(CoordinatorSettings settings, Network& network)
    : settings_(std::move(settings)),
      workers_({.on_message = std::bind_front(&Coordinator::OnMessage, this),
                .on_arrival = std::bind_front(&Coordinator::OnArrival, this),
                .on_lost = std::bind_front(&Coordinator::OnWorkerLost, this)},
               MakeWelcome(settings_.database)),
      queries_(workers_, monitor_),
      client_service_(MakeClientService(*this, network)),
      endpoint_(network),
      stages_(std::bind_front(&Coordinator::Inspect, this)),
      mover_({.queries = queries_,
              .stages = stages_,
              .planning = submission_mutex_,
              .view = std::bind_front(&Coordinator::View, this),
              .ask = std::bind_front(&Coordinator::Inspect, this),
              .provide_workers =
                  [this](const PlannedQuery& query) {
                    return Provide(MissingWorkers({&query, 1}, workers_.connected()));
                  }}),
      overload_watch_(mover_, settings_.overload),
      survey_(workers_, [this] { return View(); }) {}

absl::StatusOr<std::unique_ptr<Coordinator>> Coordinator::Start(CoordinatorSettings settings,
                                                                Network& network) {
  std::unique_ptr<Coordinator> self(new Coordinator(std::move(settings), network));
  NES_RETURN_IF_ERROR(self->Restore());
  // Calls may come before Open has noted the port, which a submission needs.
  const std::scoped_lock lock(self->submission_mutex_);
  NES_RETURN_IF_ERROR(self->endpoint_.Open(
      self->settings_.listen,
      {self->client_service_.get(), self->workers_.service(), self->channels_.service()}));
  self->workers_.Serve(self->endpoint_);
  self->channels_.Serve();
  self->ticker_ = StartTicker(kTick, [&coordinator = *self] {
    coordinator.source_changes_.Retry();
    coordinator.overload_watch_.Look();
    for (const auto& query : coordinator.queries_.Listed()) query->AbortIfDrainIsOverdue();
    if (coordinator.settings_.launch_worker)
      FailReadersOfFailedStreams(coordinator.queries_.Listed());
  });
  return self;
}

Coordinator::~Coordinator() { Close(); }

void Coordinator::Close() {
  workers_.EndWaiting();
  inspections_.Close();
  ticker_.request_stop();
  endpoint_.Close();
}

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

absl::StatusOr<proto::Submission> Coordinator::Show(const proto::Script& script) const {
  const ClusterView cluster = View();
  return AnswerShows(
      script, {.catalog = cluster.catalog, .cluster = cluster, .queries = queries_.Statuses()});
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
  NES_ASSIGN_OR_RETURN(const auto queries, AddPrepared(std::move(planned.queries)));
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

proto::Topology Coordinator::GetTopology() const {
  ClusterView cluster = View();
  for (const auto& [name, known] : ListAbsentWorkers()) {
    cluster.catalog.workers.try_emplace(
        name,
        WorkerDescription{.tier = known.tier(),
                          .downstream = {known.downstream().begin(), known.downstream().end()}});
  }
  return ReportTopology(cluster);
}

absl::StatusOr<proto::QueryStatus> Coordinator::Move(const proto::MoveRequest& request) {
  NES_ASSIGN_OR_RETURN(const std::shared_ptr<Query> query, queries_.Get(request.name()));
  for (const std::string& worker : request.off())
    NES_RETURN_IF_ERROR(CheckWorkerName(worker, View()));
  const Revision revision{.placement = request.placement(),
                          .avoided = std::set(request.off().begin(), request.off().end())};
  NES_RETURN_IF_ERROR(ForClient(mover_.Move({{query, revision}}).front()));
  return query->Status();
}

absl::StatusOr<proto::Drained> Coordinator::Drain(const proto::DrainRequest& request) {
  if (!request.undo()) {
    if (ListAbsentWorkers().contains(request.worker())) {
      return absl::FailedPreconditionError(absl::StrFormat(
          "Worker `%1$s` is out of reach. Wait for it, or give it up with `nebuli retire %1$s`.",
          request.worker()));
    }
    absl::StatusOr<proto::Drained> drained = drains_.Drain(request.worker());
    NES_RETURN_IF_ERROR(ForClient(drained.status()));
    return drained;
  }
  NES_RETURN_IF_ERROR(CheckWorkerName(request.worker(), View()));
  drains_.Undo(request.worker());
  source_changes_.NoteArrival();
  return proto::Drained();
}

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

ClusterView Coordinator::View() const {
  ClusterView cluster{.connected = workers_.connected(),
                      .implicit_worker = settings_.launch_worker ? "local" : "",
                      .recall = std::bind_front(&Monitor::Recall, &monitor_),
                      .drained = drains_.drained()};
  cluster.readings = monitor_.workers();
  // Embedded workers share one process, so its load says nothing about any of them.
  for (auto& [name, readings] : cluster.readings) {
    if (!cluster.is_embedded()) break;
    readings.vitals.clear_cores();
    readings.vitals.clear_resident_bytes();
  }
  for (const auto& query : queries_.Listed()) {
    cluster.queries.push_back(query->name());
    if (!query->has_ended()) AddRunning(query->name(), *query->plan(), cluster);
  }
  const std::scoped_lock lock(catalog_mutex_);
  cluster.catalog = catalog_;
  return cluster;
}

absl::StatusOr<Inspection> Coordinator::Inspect(const std::string& worker,
                                                const InspectionRequest& request) {
  if (!workers_.connected().contains(worker)) NES_RETURN_IF_ERROR(Provide({worker}));
  return inspections_.Ask(worker, request);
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
  const auto has_storage = [&](const std::string& worker) {
    return connected.contains(worker) && connected.at(worker).identity() != 0;
  };
  for (const std::shared_ptr<Query>& query : queries) {
    if (query->returns_rows()) {
      const ChannelEnd end{.query = query->id(),
                           .peer = "the sink's worker",
                           .worker = query->plan()->fragments.back().worker()};
      query->results().ReceiveFrom(ChannelReceiver::Open(channels_.MakeReceiverLine(end), end));
    } else if (std::ranges::all_of(query->plan()->Workers(), has_storage) &&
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

// One that was drained and has been restarted is back in service.
void Coordinator::OnArrival(const proto::Registration& registration) {
  Reconcile(registration);
  if (settings_.launch_worker) return;
  drains_.Undo(registration.name());
  source_changes_.NoteArrival();
  survey_.NoteChange();
}

void Coordinator::OnWorkerLost(const std::string& worker) {
  monitor_.Forget(worker);
  survey_.NoteLoss(worker);
  inspections_.OnWorkerLost(worker);
  for (const auto& query : queries_.All()) query->OnWorkerLost(worker);
}

void Coordinator::OnMessage(const std::string& worker, const proto::WorkerMessage& message) {
  if (message.has_prepared()) {
    if (const auto query = queries_.Find(QueryId{message.prepared().query()})) {
      query->OnPrepared(worker, message.prepared());
    }
  } else if (message.has_vitals()) {
    monitor_.Note(worker, message.vitals());
  } else if (message.has_measured_link()) {
    monitor_.Note(worker, message.measured_link());
  } else if (message.has_inspected()) {
    inspections_.OnAnswer(worker, message.inspected());
  } else if (message.has_report()) {
    if (const auto query = queries_.Find(QueryId{message.report().query()})) {
      query->OnReport(worker, message.report());
      // Nobody restarts an embedded worker, short of running the script again.
      if (settings_.launch_worker) query->GiveUpIfHalted();
    }
  } else if (message.has_saved_state()) {
    if (const auto query = queries_.Find(QueryId{message.saved_state().query()})) {
      query->OnSavedState(worker, message.saved_state());
    }
  } else if (const auto query = queries_.Find(QueryId{message.tapped_rows().query()})) {
    query->OnTappedRows(worker, message.tapped_rows());
  }
}

}  // namespace nes
