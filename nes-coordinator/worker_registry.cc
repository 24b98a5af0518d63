#include "nes-coordinator/worker_registry.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "absl/strings/str_replace.h"
#include "spdlog/spdlog.h"

#include "grpc/worker_control.grpc.pb.h"
#include "nes-common/name.h"
#include "nes-common/status.h"
#include "nes-common/tier.h"
#include "nes-common/worker_traits.h"
#include "nes-rpc/control_protocol.h"
#include "nes-rpc/stream.h"

namespace nes {
namespace {

using ControlStream = Stream<proto::WorkerMessage, proto::Command>;

absl::Status Check(const proto::Registration& registration) {
  if (registration.protocol_version() != kProtocolVersion) {
    return InvalidInput("It speaks protocol %d, and the coordinator %d. Run one version on both.",
                        registration.protocol_version(), kProtocolVersion);
  }
  NES_RETURN_IF_ERROR(CheckPlainName(registration.name(), "worker"));
  for (const std::string& name : registration.downstream()) {
    NES_RETURN_IF_ERROR(CheckPlainName(name, "worker"));
  }
  if (!registration.tier().empty() && std::ranges::count(TierNames(), registration.tier()) == 0) {
    return InvalidInput("Its tier is unknown.");
  }
  const WorkerTraits traits(registration.traits().begin(), registration.traits().end());
  NES_RETURN_IF_ERROR(Options::Make(TraitOptions(), traits).status());
  return Address::Parse(registration.address()).status();
}

// Its queries would be unknown here, and so be aborted, though their coordinator may come back.
absl::Status CheckAllegiance(const proto::Registration& registration,
                             const proto::Command::Welcome& own) {
  const proto::Command::Welcome& last = registration.last_welcome();
  if (registration.durable_queries().empty() || !last.is_durable() ||
      last.identity() == own.identity())
    return absl::OkStatus();
  return InvalidInput(
      "It has durable queries of a coordinator with another data directory. Start the coordinator "
      "with that one, or to give them up, empty the worker's.");
}

// A worker that listens on all interfaces is reached at the one that it called from. If that is
// loopback the wildcard stays, and each peer puts the coordinator's host in its place.
std::string DialableAddress(const std::string& listening, absl::string_view peer) {
  absl::StatusOr<Address> address = Address::Parse(listening);
  const absl::StatusOr<Address> origin = Address::Parse(
      absl::StrReplaceAll(peer.substr(peer.find(':') + 1), {{"%5B", "["}, {"%5D", "]"}}));
  if (!address->IsWildcard() || !origin.ok() || origin->IsLoopback()) return listening;
  address->host = origin->host;
  return address->ToString();
}

}  // namespace

struct WorkerRegistry::State {
  struct Connection {
    proto::Registration registration;
    std::shared_ptr<ControlStream> stream;
  };

  Handlers handlers;
  proto::Command::Welcome welcome;
  proto::WorkerControl::AsyncService service;

  std::mutex mutex;
  std::condition_variable changed;
  std::map<std::string, Connection> connections;
  uint64_t arrivals = 0;
  bool is_waiting_over = false;

  absl::Status Admit(const std::shared_ptr<ControlStream>& stream,
                     proto::Registration& registration) {
    NES_RETURN_IF_ERROR(Check(registration));
    NES_RETURN_IF_ERROR(stream->CheckIsFrom(registration.name()));
    NES_RETURN_IF_ERROR(CheckAllegiance(registration, welcome));
    registration.set_address(DialableAddress(registration.address(), stream->peer()));
    const std::string name = registration.name();
    const std::scoped_lock lock(mutex);
    if (!connections.emplace(name, Connection{registration, stream}).second) {
      return absl::AlreadyExistsError(
          absl::StrFormat("Another worker is called `%s`. Give this one another --name.", name));
    }
    stream->SetHandlers({.on_message = std::bind_front(handlers.on_message, name),
                         .on_closed = [this, name](const absl::Status&) {
                           Remove(name);
                         }});
    proto::Command command;
    *command.mutable_welcome() = welcome;
    stream->Send(std::move(command));
    ++arrivals;
    changed.notify_all();
    spdlog::info("Worker `{}` has registered, at {}.", name, registration.address());
    return absl::OkStatus();
  }

  void Remove(const std::string& name) {
    spdlog::info("Worker `{}` has left.", name);
    {
      const std::scoped_lock lock(mutex);
      connections.erase(name);
    }
    handlers.on_lost(name);
  }
};

WorkerRegistry::WorkerRegistry(Handlers handlers, proto::Command::Welcome welcome)
    : state_(std::make_unique<State>(std::move(handlers), std::move(welcome))) {}

WorkerRegistry::~WorkerRegistry() = default;

grpc::Service* WorkerRegistry::service() { return &state_->service; }

void WorkerRegistry::Serve(Endpoint& endpoint) {
  const auto await_registration = [this](const std::shared_ptr<ControlStream>& stream) {
    const auto on_first_message = [this, stream](proto::WorkerMessage message) {
      const absl::Status admitted = state_->Admit(stream, *message.mutable_registration());
      admitted.ok() ? state_->handlers.on_arrival(message.registration()) : stream->Close(admitted);
    };
    stream->SetHandlers({.on_message = on_first_message, .on_closed = [](const absl::Status&) {
                         }});
  };
  ControlStream::Accept(endpoint, state_->service,
                        &proto::WorkerControl::AsyncService::RequestAttach, await_registration);
}

Registrations WorkerRegistry::connected() const {
  const std::scoped_lock lock(state_->mutex);
  Registrations registrations;
  for (const auto& [name, connection] : state_->connections) {
    registrations[name] = connection.registration;
  }
  return registrations;
}

bool WorkerRegistry::Send(const std::string& worker, proto::Command command) {
  const std::scoped_lock lock(state_->mutex);
  const auto found = state_->connections.find(worker);
  if (found == state_->connections.end()) return false;
  found->second.stream->Send(std::move(command));
  return true;
}

uint64_t WorkerRegistry::arrivals() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->arrivals;
}

bool WorkerRegistry::AwaitArrival(uint64_t seen, absl::Time deadline) const {
  std::unique_lock lock(state_->mutex);
  state_->changed.wait_until(lock, absl::ToChronoTime(deadline),
                             [&] { return state_->arrivals > seen || state_->is_waiting_over; });
  return state_->arrivals > seen && !state_->is_waiting_over;
}

void WorkerRegistry::EndWaiting() {
  const std::scoped_lock lock(state_->mutex);
  state_->is_waiting_over = true;
  state_->changed.notify_all();
}

}  // namespace nes
