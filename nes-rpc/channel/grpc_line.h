// Lines over gRPC streams. Only for ChannelService.
#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>
#include <utility>

#include "nes-common/ids.h"
#include "nes-rpc/channel/channel_end.h"
#include "nes-rpc/channel/line.h"
#include "nes-rpc/stream.h"

namespace nes {

// A line's connections. It is shared with their handlers, which may outlive the line. All handlers
// run on the endpoint's thread.
template <typename Incoming, typename Outgoing>
class Connections : public std::enable_shared_from_this<Connections<Incoming, Outgoing>> {
 public:
  using Call = Stream<Incoming, Outgoing>;
  using Handlers = typename Line<Incoming, Outgoing>::Handlers;
  using Dialler = std::function<std::shared_ptr<Call>(typename Call::Handlers)>;

  Connections(Endpoint& endpoint, ChannelEnd end, Dialler dialler,
              std::shared_ptr<std::atomic<uint64_t>> sent_bytes)
      : endpoint_(endpoint),
        end_(std::move(end)),
        dialler_(std::move(dialler)),
        sent_bytes_(std::move(sent_bytes)) {}

  const ChannelEnd& end() const { return end_; }
  void SetHandlers(Handlers handlers) { handlers_ = std::move(handlers); }

  void DialAfter(absl::Duration delay) {
    endpoint_.After(delay, std::bind_front(&Connections::DialNow, this->shared_from_this()));
  }

  // The peer has dialled anew, so an earlier connection is half-open.
  void Answer(const std::shared_ptr<Call>& call) {
    call->SetHandlers(MakeHandlers());
    Adopt(call);
  }

  void Send(Outgoing message) {
    const std::scoped_lock lock(mutex_);
    if (call_ == nullptr) return;
    *sent_bytes_ += message.ByteSizeLong();
    call_->Send(std::move(message));
  }

  void Abandon(bool hangs_up) {
    const std::scoped_lock lock(mutex_);
    is_abandoned_ = true;
    if (call_ != nullptr && hangs_up) call_->Close(Farewell());
  }

 private:
  static constexpr absl::Duration kShortestBackoff = absl::Milliseconds(20);
  static constexpr absl::Duration kLongestBackoff = absl::Seconds(2);

  static absl::Status Farewell() { return absl::CancelledError("The other end has gone."); }

  void DialNow() {
    if (const std::scoped_lock lock(mutex_); is_abandoned_) return;
    const std::shared_ptr<Call> call = dialler_(MakeHandlers());
    if (call == nullptr) return;
    Outgoing name;
    end_.WriteName(name);
    call->Send(std::move(name));
    Adopt(call);
  }

  void Adopt(const std::shared_ptr<Call>& call) {
    if (call_ != nullptr) {
      call_->Close(Farewell());
      handlers_.on_closed(Farewell());
    }
    std::unique_lock lock(mutex_);
    if (is_abandoned_) return call->Close(Farewell());
    call_ = call;
    lock.unlock();
    handlers_.on_open();
  }

  typename Call::Handlers MakeHandlers() {
    const auto self = this->shared_from_this();
    ++connections_;
    return {.on_message = std::bind_front(&Connections::OnMessage, self, connections_),
            .on_closed = std::bind_front(&Connections::OnClosed, self, connections_)};
  }

  void OnMessage(uint64_t connection, Incoming message) {
    if (connection != connections_) return;
    backoff_ = kShortestBackoff;
    handlers_.on_message(std::move(message));
  }

  void OnClosed(uint64_t connection, const absl::Status& reason) {
    if (connection != connections_) return;
    {
      const std::scoped_lock lock(mutex_);
      call_.reset();
    }
    handlers_.on_closed(reason);
    if (!end_.is_durable || !end_.address) return;
    DialAfter(backoff_ / 2 + backoff_ * static_cast<int>(MakeUniqueNumber() % 100) / 200);
    backoff_ = std::min(2 * backoff_, kLongestBackoff);
  }

  Endpoint& endpoint_;
  const ChannelEnd end_;
  const Dialler dialler_;
  const std::shared_ptr<std::atomic<uint64_t>> sent_bytes_;
  Handlers handlers_;
  uint64_t connections_ = 0;
  absl::Duration backoff_ = kShortestBackoff;

  std::mutex mutex_;
  std::shared_ptr<Call> call_;  // Only the endpoint's thread changes it.
  bool is_abandoned_ = false;
};

// The ends of one direction that may be dialled.
template <typename Incoming, typename Outgoing>
class Switchboard {
 public:
  using Callee = Connections<Incoming, Outgoing>;
  using Call = Stream<Incoming, Outgoing>;

  void Expect(const std::shared_ptr<Callee>& callee) {
    const ChannelEnd& end = callee->end();
    const std::scoped_lock lock(mutex_);
    std::erase_if(expected_, [](const auto& entry) { return entry.second.expired(); });
    expected_[{end.query, end.generation, end.channel}] = callee;
  }

  void Take(const std::shared_ptr<Call>& call) {
    call->SetHandlers({.on_message = std::bind_front(&Switchboard::Connect, this, call),
                       .on_closed = [](const absl::Status& /*reason*/) {
                       }});
  }

 private:
  void Connect(const std::shared_ptr<Call>& call, const Incoming& name) {
    std::unique_lock lock(mutex_);
    const auto found =
        expected_.find({QueryId{name.query()}, name.generation(), ChannelId{name.channel()}});
    const std::shared_ptr<Callee> callee =
        found == expected_.end() ? nullptr : found->second.lock();
    const absl::Status admitted = callee == nullptr
                                      ? absl::NotFoundError("No such channel is expected.")
                                      : call->CheckIsFrom(callee->end().worker);
    if (admitted.ok() && !callee->end().is_durable) expected_.erase(found);
    lock.unlock();
    if (!admitted.ok()) return call->Close(admitted);
    callee->Answer(call);
  }

  std::mutex mutex_;
  std::map<std::tuple<QueryId, uint32_t, ChannelId>, std::weak_ptr<Callee>> expected_;
};

template <typename Incoming, typename Outgoing>
class GrpcLine final : public Line<Incoming, Outgoing> {
 public:
  using Shared = Connections<Incoming, Outgoing>;

  GrpcLine(std::shared_ptr<Shared> connections, Switchboard<Incoming, Outgoing>& switchboard)
      : connections_(std::move(connections)), switchboard_(switchboard) {}
  GrpcLine(const GrpcLine&) = delete;
  GrpcLine& operator=(const GrpcLine&) = delete;
  ~GrpcLine() override { connections_->Abandon(/*hangs_up=*/!lingers_); }

  void Listen(typename Shared::Handlers handlers) override {
    connections_->SetHandlers(std::move(handlers));
    if (!connections_->end().address) switchboard_.Expect(connections_);
  }

  void Dial() override {
    if (connections_->end().address) connections_->DialAfter(absl::ZeroDuration());
  }

  void Send(Outgoing message) override { connections_->Send(std::move(message)); }

  // Only a dialler's hanging up is abrupt.
  void Linger() override { lingers_ = connections_->end().address.has_value(); }

 private:
  const std::shared_ptr<Shared> connections_;
  Switchboard<Incoming, Outgoing>& switchboard_;
  bool lingers_ = false;
};

}  // namespace nes
