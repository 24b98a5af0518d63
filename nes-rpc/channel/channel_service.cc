#include "nes-rpc/channel/channel_service.h"

#include <map>
#include <mutex>
#include <utility>

#include "grpc/channel.grpc.pb.h"
#include "nes-rpc/channel/grpc_line.h"

namespace nes {

struct ChannelService::State {
  proto::Channels::AsyncService service;
  Switchboard<proto::Frame, proto::Credit> receivers;
  Switchboard<proto::Credit, proto::Frame> senders;

  std::mutex mutex;
  std::map<std::string, Address> relocated;
  std::map<std::string, std::shared_ptr<std::atomic<uint64_t>>> sent_bytes;

  std::shared_ptr<std::atomic<uint64_t>> CounterFor(const std::string& worker) {
    const std::scoped_lock lock(mutex);
    return sent_bytes.try_emplace(worker, std::make_shared<std::atomic<uint64_t>>()).first->second;
  }

  Address Locate(const ChannelEnd& end) {
    const std::scoped_lock lock(mutex);
    const auto found = relocated.find(end.worker);
    return end.is_durable && found != relocated.end() ? found->second : *end.address;
  }

  template <typename Incoming, typename Outgoing, typename Method>
  auto MakeLine(Endpoint& endpoint, const ChannelEnd& end,
                Switchboard<Incoming, Outgoing>& switchboard, Method method) {
    const auto dial = [this, &endpoint, end, method](auto handlers) {
      return Stream<Incoming, Outgoing>::Dial(endpoint, Locate(end), end.worker, method,
                                              std::move(handlers));
    };
    return std::make_unique<GrpcLine<Incoming, Outgoing>>(
        std::make_shared<Connections<Incoming, Outgoing>>(endpoint, end, dial,
                                                          CounterFor(end.worker)),
        switchboard);
  }

  template <typename Incoming, typename Outgoing, typename Method>
  void Serve(Endpoint& endpoint, Switchboard<Incoming, Outgoing>& switchboard, Method method) {
    Stream<Incoming, Outgoing>::Accept(
        endpoint, service, method, [&switchboard](const auto& call) { switchboard.Take(call); });
  }
};

ChannelService::ChannelService(Endpoint& endpoint)
    : endpoint_(endpoint), state_(std::make_unique<State>()) {}

ChannelService::~ChannelService() = default;

grpc::Service* ChannelService::service() { return &state_->service; }

void ChannelService::Serve() {
  using Service = proto::Channels::AsyncService;
  using Echo = Stream<proto::Ping, proto::Ping>;
  state_->Serve(endpoint_, state_->receivers, &Service::RequestTransfer);
  state_->Serve(endpoint_, state_->senders, &Service::RequestFetch);
  Echo::Accept(
      endpoint_, state_->service, &Service::RequestEcho, [](const std::shared_ptr<Echo>& call) {
        call->SetHandlers({.on_message = [call](const proto::Ping& /*ping*/) { call->Send({}); },
                           .on_closed =
                               [](const absl::Status& /*reason*/) {
                               }});
      });
}

std::unique_ptr<ReceiverLine> ChannelService::MakeReceiverLine(const ChannelEnd& end) {
  return state_->MakeLine(endpoint_, end, state_->receivers,
                          &proto::Channels::Stub::PrepareAsyncFetch);
}

std::unique_ptr<SenderLine> ChannelService::MakeSenderLine(const ChannelEnd& end) {
  return state_->MakeLine(endpoint_, end, state_->senders,
                          &proto::Channels::Stub::PrepareAsyncTransfer);
}

std::map<std::string, uint64_t> ChannelService::sent_bytes() const {
  const std::scoped_lock lock(state_->mutex);
  std::map<std::string, uint64_t> totals;
  for (const auto& [worker, bytes] : state_->sent_bytes) totals[worker] = *bytes;
  return totals;
}

void ChannelService::Relocate(const std::string& worker, const Address& address) {
  const std::scoped_lock lock(state_->mutex);
  state_->relocated[worker] = address;
}

}  // namespace nes
