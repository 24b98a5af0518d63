#include "nes-rpc/channel/channel_service.h"

#include <map>
#include <mutex>
#include <tuple>
#include <utility>

#include "grpc/channel.grpc.pb.h"
#include "nes-rpc/stream.h"

namespace nes {
namespace {

void Ignore(const absl::Status& /*reason*/) {}

// The channels of one direction that have yet to be dialled.
template <typename Incoming, typename Outgoing>
class Switchboard {
 public:
  using Call = Stream<Incoming, Outgoing>;

  void Expect(const ChannelEnd& end, std::weak_ptr<Callee<Incoming, Outgoing>> callee) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(expected_, [](const auto& entry) { return entry.second.expired(); });
    expected_[{end.query, end.generation, end.channel}] = std::move(callee);
  }

  template <typename Method>
  void Serve(Endpoint& endpoint, proto::Channels::AsyncService& service, Method method) {
    Call::Accept(endpoint, service, method, [this](const std::shared_ptr<Call>& call) {
      call->SetHandlers(
          {.on_message = std::bind_front(&Switchboard::Connect, this, call), .on_closed = Ignore});
    });
  }

 private:
  void Connect(const std::shared_ptr<Call>& call, Incoming first) {
    std::unique_lock lock(mutex_);
    const auto entry =
        expected_.extract({QueryId{first.query()}, first.generation(), ChannelId{first.channel()}});
    lock.unlock();
    if (const auto callee = entry ? entry.mapped().lock() : nullptr) {
      callee->Answer(call, std::move(first));
    } else {
      call->Close(absl::NotFoundError("No such channel is expected."));
    }
  }

  std::mutex mutex_;
  std::map<std::tuple<QueryId, uint32_t, ChannelId>, std::weak_ptr<Callee<Incoming, Outgoing>>>
      expected_;
};

}  // namespace

struct ChannelService::State {
  proto::Channels::AsyncService service;
  Switchboard<proto::Frame, proto::Credit> receivers;
  Switchboard<proto::Credit, proto::Frame> senders;
};

ChannelService::ChannelService(Endpoint& endpoint)
    : endpoint_(endpoint), state_(std::make_unique<State>()) {}

ChannelService::~ChannelService() = default;

grpc::Service* ChannelService::service() { return &state_->service; }

void ChannelService::Serve() {
  using Service = proto::Channels::AsyncService;
  using Echo = Stream<proto::Ping, proto::Ping>;
  state_->receivers.Serve(endpoint_, state_->service, &Service::RequestTransfer);
  state_->senders.Serve(endpoint_, state_->service, &Service::RequestFetch);
  Echo::Accept(
      endpoint_, state_->service, &Service::RequestEcho, [](const std::shared_ptr<Echo>& call) {
        call->SetHandlers({.on_message = [call](const proto::Ping& /*ping*/) { call->Send({}); },
                           .on_closed = Ignore});
      });
}

void ChannelService::Expect(const ChannelEnd& end,
                            std::weak_ptr<Callee<proto::Frame, proto::Credit>> receiver) {
  state_->receivers.Expect(end, std::move(receiver));
}

void ChannelService::Expect(const ChannelEnd& end,
                            std::weak_ptr<Callee<proto::Credit, proto::Frame>> sender) {
  state_->senders.Expect(end, std::move(sender));
}

}  // namespace nes
