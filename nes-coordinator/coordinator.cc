#include "nes-coordinator/coordinator.h"

#include <set>
#include <utility>

#include "grpcpp/impl/service_type.h"

#include "nes-coordinator/api/client_service.h"
#include "nes-coordinator/planning/listing.h"
#include "nes-coordinator/planning/topology_report.h"
#include "nes-plan/history.h"

namespace nes {
namespace {

constexpr auto kTick = std::chrono::seconds(1);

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
              .provide_workers = std::bind_front(&Coordinator::ProvideWorkersOf, this)}),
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

absl::StatusOr<proto::Submission> Coordinator::Show(const proto::Script& script) const {
  const ClusterView cluster = View();
  return AnswerShows(
      script, {.catalog = cluster.catalog, .cluster = cluster, .queries = queries_.Statuses()});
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

absl::Status Coordinator::ForClient(const absl::Status& status) {
  if (!absl::IsUnavailable(status)) return status;
  absl::Status changed = absl::FailedPreconditionError(status.message());
  status.ForEachPayload([&](absl::string_view name, const absl::Cord& payload) {
    changed.SetPayload(name, payload);
  });
  return changed;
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

// One that was drained is back in service when it registers again, as after a restart.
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
