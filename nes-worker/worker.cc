#include "nes-worker/worker.h"

#include <chrono>
#include <future>
#include <thread>
#include <utility>

#include "absl/time/clock.h"
#include "spdlog/spdlog.h"

#include "nes-common/program/onnx_runtime.h"
#include "nes-common/program/plugins.h"
#include "nes-common/program/ticker.h"
#include "nes-operators/lookup/table_caches.h"
#include "nes-plan/proto/source_proto.h"
#include "nes-rpc/channel/link_probe.h"
#include "nes-rpc/control_protocol.h"
#include "nes-runtime/history/histories.h"
#include "nes-runtime/input/sampling/inspection.h"
#include "nes-runtime/input/sampling/source_shelf.h"
#include "nes-runtime/quality/shedder.h"
#include "nes-runtime/sharing/shared_sources.h"
#include "nes-runtime/tables/memory_table.h"
#include "nes-worker/deployments.h"
#include "nes-worker/links/coordinator_link.h"
#include "nes-worker/links/peers.h"
#include "nes-worker/sharing/stages.h"
#include "nes-worker/table_change.h"
#include "nes-worker/vitals.h"

namespace nes {
namespace {

// How often the worker reports on its queries, and tries to reach a missing coordinator.
constexpr auto kTick = std::chrono::milliseconds(250);
constexpr uint64_t kTicksPerVitals = 4;

// How long stored queries wait for a coordinator that neither answers nor refuses.
constexpr uint64_t kTicksBeforeRestore = 8;

// Commands, ticks and the ends of fragments all run on one control thread, in order, so the
// deployments need no lock.
class RunningWorker final : public Worker {
 public:
  RunningWorker(WorkerSettings settings, std::unique_ptr<WorkerStore> store, Network& network,
                CodeCache& code)
      : settings_(std::move(settings)),
        store_(std::move(store)),
        endpoint_(network),
        link_(endpoint_, settings_.coordinator,
              {.on_command =
                   [this](const proto::Command& command) {
                     Post([this, command] { Obey(command); });
                   },
               .on_lost =
                   [this] {
                     Post([this] {
                       deployments_.Abandon(/*keeps_durable=*/true);
                       link_.AcknowledgeLoss();
                     });
                   }}),
        tasks_(threads_),
        resources_{.tasks = tasks_,
                   .shedder = shedder_,
                   .code = code,
                   .connectors = {.io = io_,
                                  .files = settings_.files,
                                  .block_size = settings_.block_size,
                                  .shelf = &shelf_,
                                  .shared = &shared_sources_,
                                  .memory_tables = &memory_tables_,
                                  .histories = &histories_},
                   .tables = table_caches_,
                   .channels = channels_,
                   .stages = stages_,
                   .coordinator = settings_.coordinator,
                   .name = settings_.name,
                   .spool_quota = settings_.spool_quota,
                   .memory = std::make_shared<MemoryBudget>(
                       settings_.memory_limit == 0 ? MachineMemory() / 2 : settings_.memory_limit),
                   .journal = journal(),
                   .crash_after = settings_.crash_after} {}

  ~RunningWorker() override {
    ticker_ = {};
    inspections_stop_.request_stop();
    if (store_ != nullptr) store_->Stop();
    endpoint_.Close();
    Post([this] {
      is_leaving_ = true;
      may_restore_ = false;
      deployments_.Abandon(/*keeps_durable=*/false);
    });
    has_left_.get_future().wait();
  }

  absl::Status Open() {
    NES_RETURN_IF_ERROR(endpoint_.Open(settings_.listen, {channels_.service()}));
    channels_.Serve();
    spdlog::info("Worker `{}` takes channels on {}, and runs {} threads.", settings_.name,
                 endpoint_.address().ToString(), tasks_.thread_count());
    if (store_ != nullptr) {
      store_->Start([this](const absl::Status& reason) {
        Post([this, reason] { deployments_.Halt(reason); });
      });
    }
    Post([this] { Tick(); });
    ticker_ = StartTicker(kTick, [this] { Post([this] { Tick(); }); });
    return absl::OkStatus();
  }

 private:
  Journal* journal() const { return store_ == nullptr ? nullptr : &store_->journal(); }

  void Post(std::function<void()> action) {
    control_.Post([this, action = std::move(action)](Thread& /*thread*/) {
      action();
      LeaveIfIdle();
    });
  }

  void Tick() {
    link_.Maintain([this] { return Describe(); });
    shelf_.Sweep();
    if (!may_restore_) histories_.Sweep(absl::Now());  // Their readers have taken their places.
    deployments_.ReportInTurn();
    if (++ticks_ % kTicksPerVitals == 0) ReportVitals();
    if (link_.has_failed() || ticks_ > kTicksBeforeRestore) RestoreOnce();
  }

  // Stored queries first give the coordinator a chance to say that they have been stopped.
  void RestoreOnce() {
    if (std::exchange(may_restore_, false)) deployments_.Restore();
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
    for (const std::string& plugin : LoadedPlugins()) registration.add_plugins(plugin);
    if (FindOnnxRuntime()) registration.add_plugins(kOnnxRuntime);
    registration.set_machine_memory(MachineMemory());
    if (store_ == nullptr) return registration;
    registration.set_identity(store_->worker().identity());
    *registration.mutable_last_welcome() = store_->worker().coordinator();
    for (const auto& [query, stored] : store_->deployments())
      registration.add_durable_queries(stored.query());
    return registration;
  }

  void Obey(const proto::Command& command) {
    if (command.has_reconciled()) return RestoreOnce();
    if (command.has_prepare() || command.has_inspect()) RestoreOnce();
    if (command.has_welcome()) {
      if (store_ != nullptr) store_->NoteWelcome(command.welcome());
    } else if (command.has_peers()) {
      for (const proto::Peer& peer : command.peers().peers()) deployments_.NotePeer(peer);
    } else if (command.has_inspect()) {
      Inspect(command.inspect());
    } else if (command.has_change_table()) {
      Change(command.change_table());
    } else if (command.has_measure_link()) {
      Measure(command.measure_link());
    } else {
      deployments_.Obey(command);
    }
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

  void Change(const proto::Command::ChangeTable& command) {
    inspections_.Post([this, command](Thread& /*thread*/) {
      proto::WorkerMessage message;
      message.mutable_inspected()->set_request(command.number());
      *message.mutable_inspected()->mutable_error() =
          ToProto(ChangeTable(command, resources_, inspections_stop_.get_token()));
      link_.Send(std::move(message));
    });
  }

  void Measure(const proto::Command::MeasureLink& command) {
    const absl::StatusOr<Address> address = AddressOf(command.peer(), settings_.coordinator);
    if (!address.ok()) return;
    MeasureLink(endpoint_, *address, command.peer().name(), command.wants_bandwidth(),
                [this, peer = command.peer().name()](LinkMeasurement measured) {
                  proto::WorkerMessage message;
                  message.mutable_measured_link()->set_peer(peer);
                  message.mutable_measured_link()->set_latency_seconds(measured.latency);
                  message.mutable_measured_link()->set_bytes_per_second(measured.bandwidth);
                  link_.Send(std::move(message));
                });
  }

  void LeaveIfIdle() {
    const bool is_idle = !deployments_.is_any_running() && stages_.running() == 0;
    if (is_idle && std::exchange(is_leaving_, false)) has_left_.set_value();
  }

  void ReportVitals() {
    proto::WorkerMessage message;
    *message.mutable_vitals() = vitals_.Read(channels_.sent_bytes());
    if (!link_.is_congested()) link_.Send(std::move(message));
  }

  const WorkerSettings settings_;
  const std::unique_ptr<WorkerStore> store_;  // Null without a data directory.
  const size_t threads_ = settings_.threads == 0 ? AvailableCores() : settings_.threads;
  Shedder shedder_{threads_, [this] {
                     return tasks_.MeasureIdleSeconds();
                   }};
  ChannelService channels_{endpoint_};
  Endpoint endpoint_;
  CoordinatorLink link_;
  MemoryTables memory_tables_{journal()};
  Histories histories_{journal()};
  IoPool io_;
  SourceShelf shelf_;
  TableCaches table_caches_;
  SharedSources shared_sources_{settings_.spool_quota, journal()};
  Stages stages_{std::bind_front(&RunningWorker::Post, this)};
  Deployments deployments_{resources_, link_, store_.get(),
                           std::bind_front(&RunningWorker::Post, this)};
  VitalsGauge vitals_;
  uint64_t ticks_ = 0;
  bool may_restore_ = true;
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
  std::unique_ptr<WorkerStore> store;
  if (!settings.data_dir.empty()) {
    NES_ASSIGN_OR_RETURN(store, WorkerStore::Open(settings.data_dir, settings.name));
  }
  auto worker =
      std::make_unique<RunningWorker>(std::move(settings), std::move(store), network, code);
  NES_RETURN_IF_ERROR(worker->Open());
  return worker;
}

}  // namespace nes
