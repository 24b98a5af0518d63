#include "nes-worker/worker.h"

#include <algorithm>
#include <chrono>
#include <future>
#include <map>
#include <thread>
#include <utility>

#include "spdlog/spdlog.h"

#include "nes-common/program/ticker.h"
#include "nes-plan/proto/source_proto.h"
#include "nes-rpc/channel/link_probe.h"
#include "nes-rpc/control_protocol.h"
#include "nes-runtime/input/sampling/inspection.h"
#include "nes-runtime/input/sampling/source_shelf.h"
#include "nes-runtime/sharing/shared_sources.h"
#include "nes-worker/deployment.h"
#include "nes-worker/links/coordinator_link.h"
#include "nes-worker/links/peers.h"
#include "nes-worker/sharing/stages.h"
#include "nes-worker/vitals.h"

namespace nes {
namespace {

// How often the worker reports on its queries, and tries to reach a missing coordinator.
constexpr auto kTick = std::chrono::milliseconds(250);
constexpr uint64_t kTicksPerVitals = 4;

// More queries take turns, so that reporting costs the same however many there are.
constexpr size_t kMostReportsPerTick = 64;

constexpr size_t kStatePieceSize = size_t{1} << 20;

// Commands, ticks and the ends of fragments all run on one control thread, in order, so the
// deployments need no lock.
class RunningWorker final : public Worker {
 public:
  RunningWorker(WorkerSettings settings, Network& network, CodeCache& code)
      : settings_(std::move(settings)),
        endpoint_(network),
        link_(endpoint_, settings_.coordinator,
              {.on_command =
                   [this](const proto::Command& command) {
                     Post([this, command] { Obey(command); });
                   },
               .on_lost =
                   [this] {
                     Post([this] { AbandonAll(); });
                   }}),
        tasks_(settings_.threads == 0 ? AvailableCores() : settings_.threads),
        resources_{
            .tasks = tasks_,
            .code = code,
            .connectors = {io_, settings_.files, settings_.block_size, &shelf_, &shared_sources_},
            .channels = channels_,
            .stages = stages_,
            .coordinator = settings_.coordinator,
            .name = settings_.name,
            .spool_quota = settings_.spool_quota} {}

  ~RunningWorker() override {
    ticker_ = {};
    inspections_stop_.request_stop();
    endpoint_.Close();
    Post([this] {
      is_leaving_ = true;
      AbandonAll();
      LeaveIfIdle();
    });
    has_left_.get_future().wait();
  }

  absl::Status Open() {
    NES_RETURN_IF_ERROR(endpoint_.Open(settings_.listen, {channels_.service()}));
    channels_.Serve();
    spdlog::info("Worker `{}` takes channels on {}, and runs {} threads.", settings_.name,
                 endpoint_.address().ToString(), tasks_.thread_count());
    ticker_ = StartTicker(kTick, [this, registration = Describe()] {
      Post([this, registration] { Tick(registration); });
    });
    return absl::OkStatus();
  }

 private:
  using Deployments = std::map<DeploymentId, std::shared_ptr<Deployment>>;

  void Post(absl::AnyInvocable<void()> action) {
    control_.Post([action = std::move(action)](Thread& /*thread*/) mutable { action(); });
  }

  void Tick(const proto::Registration& registration) {
    link_.Maintain(registration);
    shelf_.Sweep();
    ReportInTurn();
    if (++ticks_ % kTicksPerVitals == 0) ReportVitals();
  }

  proto::Registration Describe() const {
    proto::Registration registration;
    registration.set_protocol_version(kProtocolVersion);
    registration.set_name(settings_.name);
    registration.set_tier(settings_.tier);
    registration.mutable_downstream()->Add(settings_.downstream.begin(),
                                           settings_.downstream.end());
    registration.set_address(settings_.advertised.value_or(endpoint_.address()).ToString());
    registration.set_threads(tasks_.thread_count());
    registration.mutable_traits()->insert(settings_.traits.begin(), settings_.traits.end());
    registration.set_machine_memory(MachineMemory());
    return registration;
  }

  void Obey(const proto::Command& command) {
    const DeploymentId id{QueryId{command.query()}, command.generation()};
    if (command.has_tap()) return SetTap(id.query, command.tap().enabled());
    if (const auto found = deployments_.find(id); found != deployments_.end())
      return Direct(id, std::shared_ptr(found->second), command);
    // Any other command has crossed the report of the query's end.
    if (command.has_prepare()) Prepare(id, command.prepare());
    if (command.has_inspect()) Inspect(command.inspect());
    if (command.has_measure_link()) Measure(command.measure_link());
  }

  void Direct(DeploymentId id, const std::shared_ptr<Deployment>& deployment,
              const proto::Command& command) {
    if (command.has_inherit()) {
      deployment->Inherit(command.inherit());
    } else if (command.has_start()) {
      StartQuery(id, deployment, command.start());
    } else if (command.has_drain()) {
      deployment->Drain();
    } else if (command.has_suspend()) {
      deployment->Suspend();
    } else if (command.has_run_out()) {
      deployment->RunOut({command.run_out().labels().begin(), command.run_out().labels().end()});
    } else if (command.has_abort()) {
      deployment->Abort();
      EndIfIdle(id, deployment);
    }
  }

  // The query's oldest deployment from that generation on. Null if there is none.
  Deployment* FindFrom(DeploymentId id) const {
    const auto found = deployments_.lower_bound(id);
    return found != deployments_.end() && found->first.query == id.query ? found->second.get()
                                                                         : nullptr;
  }

  void SetTap(QueryId query, bool is_on) {
    Deployment* deployment = FindFrom({query});
    if (deployment == nullptr) return;
    deployment->SetTap(is_on);
    if (is_on) SendTapped(query, {});
  }

  void Prepare(DeploymentId id, const proto::Prepare& request) {
    proto::WorkerMessage message;
    proto::Prepared& answer = *message.mutable_prepared();
    answer.set_query(static_cast<uint64_t>(id.query));
    answer.set_generation(id.generation);
    if (request.describe_only()) {
      const absl::StatusOr<std::string> code = DescribeGeneratedCode(request);
      answer.set_generated_code(code.value_or(""));
      *answer.mutable_error() = ToProto(code.status());
    } else {
      const absl::Status deployed = Deploy(id, request, answer);
      *answer.mutable_error() = ToProto(deployed);
      if (!deployed.ok()) {
        for (const uint64_t stage : stages_.ListClosed(request)) answer.add_closed_stages(stage);
      }
    }
    link_.Send(std::move(message));
  }

  absl::Status Deploy(DeploymentId id, const proto::Prepare& request, proto::Prepared& answer) {
    if (!stages_.ListClosed(request).empty()) return StageHasClosed();
    NES_ASSIGN_OR_RETURN(
        std::unique_ptr<Deployment> deployment,
        Deployment::Prepare(id, request, resources_, FindFrom({id.query}),
                            std::bind_front(&RunningWorker::SendTapped, this, id.query)));
    deployment->DescribeStages(answer);
    deployments_[id] = std::move(deployment);
    return absl::OkStatus();
  }

  // On a thread of its own, since it may wait for a live source.
  void Inspect(const proto::Command::Inspect& command) {
    inspections_.Post([this, command](Thread& /*thread*/) {
      const absl::StatusOr<InspectionRequest> request = FromProto(command.request());
      const absl::StatusOr<Inspection> inspection =
          request.ok()
              ? InspectSource(*request, resources_.connectors, inspections_stop_.get_token())
              : request.status();
      proto::WorkerMessage message;
      proto::Inspected& answer = *message.mutable_inspected();
      answer.set_request(command.number());
      *answer.mutable_error() = ToProto(inspection.status());
      if (inspection.ok()) *answer.mutable_inspection() = ToProto(*inspection);
      link_.Send(std::move(message));
    });
  }

  void Measure(const proto::Command::MeasureLink& command) {
    const absl::StatusOr<Address> address = AddressOf(command.peer(), settings_.coordinator);
    if (!address.ok()) return;
    MeasureLink(endpoint_, *address, command.wants_bandwidth(),
                [this, peer = command.peer().name()](LinkMeasurement measured) {
                  proto::WorkerMessage message;
                  message.mutable_measured_link()->set_peer(peer);
                  message.mutable_measured_link()->set_latency_seconds(measured.latency);
                  message.mutable_measured_link()->set_bytes_per_second(measured.bandwidth);
                  link_.Send(std::move(message));
                });
  }

  void StartQuery(DeploymentId id, const std::shared_ptr<Deployment>& deployment,
                  const proto::Command::Start& command) {
    if (deployment->is_running()) return;
    ++running_;
    deployment->Start(command, [this, id, deployment](const absl::Status& status) {
      Post([this, id, deployment, status] {
        deployment->NotePartEnd(status);
        if (!deployment->is_running()) --running_;
        EndIfIdle(id, deployment);
        LeaveIfIdle();
      });
    });
  }

  // An abandoned deployment ends unreported: a new coordinator may have reused its query's id.
  void EndIfIdle(DeploymentId id, const std::shared_ptr<Deployment>& deployment) {
    const auto found = deployments_.find(id);
    const bool is_abandoned = found == deployments_.end() || found->second != deployment;
    if (deployment->is_running()) {
      if (!is_abandoned && deployment->BeginsToLinger()) Report(*deployment, /*ended=*/false);
      return;
    }
    Estate estate = deployment->TakeEstate();
    if (is_abandoned) return;
    deployments_.erase(found);
    Deployment* successor = FindFrom(id);
    if (successor != nullptr && successor->follows() == id.generation) successor->Inherit(estate);
    SendStates(id.query, std::move(estate));
    Report(*deployment, /*ended=*/true);
  }

  void SendStates(QueryId query, Estate estate) {
    for (auto& [label, state] : estate.states) {
      for (size_t offset = 0; offset < state.size(); offset += kStatePieceSize) {
        proto::WorkerMessage message;
        message.mutable_saved_state()->set_query(static_cast<uint64_t>(query));
        message.mutable_saved_state()->set_label(label);
        message.mutable_saved_state()->set_piece(
            std::string(state.Subcord(offset, kStatePieceSize)));
        link_.Send(std::move(message));
      }
      state.Clear();
    }
  }

  void AbandonAll() {
    if (!deployments_.empty()) spdlog::warn("Ending {} queries.", deployments_.size());
    for (const auto& [id, deployment] : std::exchange(deployments_, {})) deployment->Abort();
    link_.AcknowledgeLoss();
  }

  void LeaveIfIdle() {
    if (running_ == 0 && stages_.running() == 0 && std::exchange(is_leaving_, false))
      has_left_.set_value();
  }

  void ReportVitals() {
    proto::WorkerMessage message;
    *message.mutable_vitals() = vitals_.Read();
    if (!link_.is_congested()) link_.Send(std::move(message));
  }

  void ReportInTurn() {
    for (size_t left = std::min(deployments_.size(), kMostReportsPerTick); left > 0; --left) {
      auto next = deployments_.upper_bound(last_reported_);
      if (next == deployments_.end()) next = deployments_.begin();
      last_reported_ = next->first;
      Report(*next->second, /*ended=*/false);
    }
  }

  void Report(const Deployment& deployment, bool ended) {
    if (!ended && link_.is_congested()) return;
    proto::WorkerMessage message;
    *message.mutable_report() = deployment.Report();
    message.mutable_report()->set_ended(ended);
    link_.Send(std::move(message));
  }

  // Called on the tasks' threads too.
  bool SendTapped(QueryId query, proto::TappedRows rows) {
    if (rows.rows() > 0 && link_.is_congested()) return false;
    rows.set_query(static_cast<uint64_t>(query));
    proto::WorkerMessage message;
    *message.mutable_tapped_rows() = std::move(rows);
    link_.Send(std::move(message));
    return true;
  }

  const WorkerSettings settings_;
  ChannelService channels_{endpoint_};
  Endpoint endpoint_;
  CoordinatorLink link_;
  IoPool io_;
  SourceShelf shelf_;
  SharedSources shared_sources_{settings_.spool_quota};
  Stages stages_{[this](std::function<void()> action) {
    Post([this, action = std::move(action)] {
      action();
      LeaveIfIdle();
    });
  }};
  Deployments deployments_;
  VitalsGauge vitals_;
  uint64_t ticks_ = 0;
  DeploymentId last_reported_;
  size_t running_ = 0;  // Deployments, also abandoned ones.
  bool is_leaving_ = false;
  std::promise<void> has_left_;
  TaskQueue control_{1};
  TaskQueue tasks_;
  const WorkerResources resources_;
  std::stop_source inspections_stop_;
  TaskQueue inspections_{1};
  std::jthread ticker_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Worker>> Worker::Start(WorkerSettings settings, Network& network,
                                                      CodeCache& code) {
  NES_RETURN_IF_ERROR(CheckPlainName(settings.name, "worker"));
  for (const std::string& name : settings.downstream) {
    NES_RETURN_IF_ERROR(CheckPlainName(name, "worker"));
  }
  auto worker = std::make_unique<RunningWorker>(std::move(settings), network, code);
  NES_RETURN_IF_ERROR(worker->Open());
  return worker;
}

}  // namespace nes
