#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "grpcpp/channel.h"
#include "grpcpp/client_context.h"
#include "grpcpp/completion_queue.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/async_stream.h"

#include "nes-rpc/endpoint.h"

namespace nes {

// One side of a bidirectional gRPC call. Sending never blocks, and messages keep their order. Safe
// for concurrent use. It keeps itself alive until it has closed.
template <typename Incoming, typename Outgoing>
class Stream : public std::enable_shared_from_this<Stream<Incoming, Outgoing>> {
 public:
  // They run on the endpoint's thread, so they must not block.
  struct Handlers {
    std::function<void(Incoming)> on_message;
    std::function<void(absl::Status)> on_closed;  // Once, last. Only a dialler learns the status.
  };

  // Calls `method`, a stub's PrepareAsync function, on `worker` or if that is empty on the
  // coordinator. Null if the endpoint is closing.
  template <typename Stub, typename Method>
  static std::shared_ptr<Stream> Dial(Endpoint& endpoint, const Address& address,
                                      const std::string& worker, Method Stub::* method,
                                      Handlers handlers) {
    std::shared_ptr<Stream> stream(new Stream(endpoint));
    const std::scoped_lock lock(stream->mutex_);
    if (!stream->Hold()) return nullptr;
    stream->handlers_ = std::move(handlers);
    Dialled& call = *(stream->dialled_ = std::make_unique<Dialled>());
    Stub stub(endpoint.network().Connect(address, worker));
    call.rpc = (stub.*method)(&call.context, endpoint.queue());
    call.rpc->StartCall(Endpoint::Tag([stream](bool /*ok*/) { stream->Begin(); }));
    return stream;
  }

  // Takes calls through `method`, a service's Request function, until the endpoint closes.
  // `on_stream` must set each new stream's handlers.
  template <typename Service, typename Method>
  static void Accept(Endpoint& endpoint, Service& service, Method method,
                     const std::function<void(const std::shared_ptr<Stream>&)>& on_stream) {
    const std::shared_ptr<Stream> stream(new Stream(endpoint));
    const std::scoped_lock lock(stream->mutex_);
    if (!stream->Hold()) return;
    Accepted& call = *(stream->accepted_ = std::make_unique<Accepted>());
    void* tag = Endpoint::Tag([&endpoint, &service, method, on_stream, stream](bool ok) {
      if (!ok) return stream->Dispose();
      Accept(endpoint, service, method, on_stream);
      stream->peer_ = stream->accepted_->context.peer();
      on_stream(stream);
      stream->Begin();
    });
    (service.*method)(&call.context, &call.rpc, endpoint.queue(), endpoint.queue(), tag);
  }

  // Only from a handler, or from Accept's `on_stream`.
  void SetHandlers(Handlers handlers) { handlers_ = std::move(handlers); }

  // Does nothing once the stream is closing.
  void Send(Outgoing message) {
    const std::scoped_lock lock(mutex_);
    if (closing_ || !is_readable_) return;
    unsent_bytes_ += message.ByteSizeLong();
    unsent_.push_back(std::move(message));
    WriteOrFinish();
  }

  // An accepted stream ends with `status`, after the messages sent so far. A dialled one is
  // cancelled at once.
  void Close(absl::Status status) {
    const std::scoped_lock lock(mutex_);
    if (!closing_) closing_ = std::move(status);
    if (dialled_ != nullptr) dialled_->context.TryCancel();
    WriteOrFinish();
  }

  size_t unsent_bytes() const {
    const std::scoped_lock lock(mutex_);
    return unsent_bytes_;
  }

  // Of an accepted stream, as gRPC names it: "ipv4:127.0.0.1:54321".
  const std::string& peer() const { return peer_; }

  // PermissionDenied unless that worker has made the call. Only from an accepted stream's handler.
  absl::Status CheckIsFrom(const std::string& worker) const {
    if (endpoint_.network().IsFrom(accepted_->context, worker)) return absl::OkStatus();
    return absl::PermissionDeniedError("The caller has no certificate of worker `" + worker + "`.");
  }

 private:
  struct Dialled {
    grpc::ClientContext context;
    std::unique_ptr<grpc::ClientAsyncReaderWriter<Outgoing, Incoming>> rpc;
  };

  struct Accepted {
    grpc::ServerContext context;
    grpc::ServerAsyncReaderWriter<Outgoing, Incoming> rpc{&context};
  };

  explicit Stream(Endpoint& endpoint) : endpoint_(endpoint) {}

  // The server cancels accepted calls itself when it shuts down.
  bool Hold() {
    return endpoint_.Hold(this, [weak = this->weak_from_this()] {
      if (const std::shared_ptr<Stream> self = weak.lock()) self->Close(absl::CancelledError());
    });
  }

  void* Tag(void (Stream::*on_completion)(bool)) {
    return Endpoint::Tag(std::bind_front(on_completion, this->shared_from_this()));
  }

  void Begin() {
    const std::scoped_lock lock(mutex_);
    is_busy_ = false;
    Read();
    WriteOrFinish();
  }

  void Read() {
    void* tag = Tag(&Stream::OnRead);
    dialled_ ? dialled_->rpc->Read(&incoming_, tag) : accepted_->rpc.Read(&incoming_, tag);
  }

  void OnRead(bool ok) {
    if (ok) {
      const auto on_message = handlers_.on_message;  // It may replace the handlers.
      on_message(std::move(incoming_));
    }
    std::unique_lock lock(mutex_);
    if (ok) return Read();
    is_readable_ = false;
    WriteOrFinish();
    CloseIfDone(lock);
  }

  // gRPC allows one write at a time, and none once the call finishes.
  void WriteOrFinish() {
    if (is_busy_) return;
    if (!unsent_.empty() && is_readable_) {
      is_busy_ = true;
      void* tag = Tag(&Stream::OnWritten);
      dialled_ ? dialled_->rpc->Write(unsent_[0], tag) : accepted_->rpc.Write(unsent_[0], tag);
    } else if (dialled_ && !is_readable_) {
      is_busy_ = true;
      dialled_->rpc->Finish(&outcome_, Tag(&Stream::OnFinished));
    } else if (accepted_ && (closing_ || !is_readable_)) {
      is_busy_ = true;
      accepted_->rpc.Finish(ToGrpc(closing_.value_or(absl::OkStatus())), Tag(&Stream::OnFinished));
    }
  }

  // After a failed write the read fails too, which closes the stream.
  void OnWritten(bool ok) {
    const std::scoped_lock lock(mutex_);
    unsent_bytes_ -= unsent_[0].GetCachedSize();
    unsent_.pop_front();
    if (!ok) {
      unsent_.clear();
      unsent_bytes_ = 0;
    }
    is_busy_ = false;
    WriteOrFinish();
  }

  void OnFinished(bool /*ok*/) {
    std::unique_lock lock(mutex_);
    has_finished_ = true;
    CloseIfDone(lock);
  }

  void CloseIfDone(std::unique_lock<std::mutex>& lock) {
    if (!has_finished_ || is_readable_) return;
    lock.unlock();
    std::exchange(handlers_, {}).on_closed(FromGrpc(outcome_));
    Dispose();
  }

  // A server cannot shut down while a call's context exists.
  void Dispose() {
    {
      const std::scoped_lock lock(mutex_);
      dialled_.reset();
      accepted_.reset();
      unsent_.clear();
    }
    endpoint_.Release(this);
  }

  Endpoint& endpoint_;
  std::string peer_;
  Handlers handlers_;
  Incoming incoming_;
  grpc::Status outcome_;

  mutable std::mutex mutex_;
  std::unique_ptr<Dialled> dialled_;  // One of these two, until the stream is disposed of.
  std::unique_ptr<Accepted> accepted_;
  std::deque<Outgoing> unsent_;
  size_t unsent_bytes_ = 0;
  std::optional<absl::Status> closing_;
  bool is_busy_ = true;  // The call is starting, writing or finishing, or has finished.
  bool is_readable_ = true;
  bool has_finished_ = false;
};

}  // namespace nes
