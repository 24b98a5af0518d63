#include "nes-rpc/endpoint.h"

#include <atomic>
#include <chrono>
#include <utility>

#include "grpcpp/alarm.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"

#include "nes-common/status.h"

namespace nes {
namespace {

struct Completion {
  absl::AnyInvocable<void(bool)> action;
  // gRPC orders the completion after the tag's making, but ThreadSanitizer sees only this.
  std::atomic<bool> is_published = false;
};

}  // namespace

Endpoint::Endpoint(Network& network) : network_(network) {}

Endpoint::~Endpoint() { Close(); }

absl::Status Endpoint::Open(const Address& address, absl::Span<grpc::Service* const> services) {
  grpc::ServerBuilder builder;
  for (grpc::Service* service : services) builder.RegisterService(service);
  queue_ = builder.AddCompletionQueue();
  thread_ = std::jthread([this] { RunCompletions(); });
  address_ = address;
  NES_ASSIGN_OR_RETURN(server_, network_.Serve(builder, address_));
  return absl::OkStatus();
}

void Endpoint::Close() {
  std::unique_lock lock(mutex_);
  if (std::exchange(is_closing_, true) || queue_ == nullptr) return;
  const auto streams = streams_;
  lock.unlock();
  for (const auto& [stream, cancel] : streams) cancel();
  if (server_ != nullptr) server_->Shutdown(std::chrono::system_clock::now());

  // No operation may start on a queue that is shut down, and a stream starts some as it closes.
  lock.lock();
  released_.wait(lock, [&] { return streams_.empty(); });
  lock.unlock();
  queue_->Shutdown();
  thread_.join();
  server_.reset();
}

void Endpoint::After(absl::Duration delay, absl::AnyInvocable<void()> action) {
  const auto alarm = std::make_shared<grpc::Alarm>();
  const std::scoped_lock lock(mutex_);
  if (is_closing_) return;
  streams_[alarm.get()] = [alarm] {
    alarm->Cancel();
  };
  alarm->Set(queue_.get(), std::chrono::system_clock::now() + absl::ToChronoMicroseconds(delay),
             Tag([this, alarm, action = std::move(action)](bool has_rung) mutable {
               if (has_rung) action();
               Release(alarm.get());
             }));
}

void* Endpoint::Tag(absl::AnyInvocable<void(bool)> on_completion) {
  auto* completion = new Completion{std::move(on_completion)};
  completion->is_published = true;
  return completion;
}

bool Endpoint::Hold(const void* stream, std::function<void()> cancel) {
  const std::scoped_lock lock(mutex_);
  if (!is_closing_) streams_[stream] = std::move(cancel);
  return !is_closing_;
}

void Endpoint::Release(const void* stream) {
  const std::scoped_lock lock(mutex_);
  streams_.erase(stream);
  released_.notify_all();
}

void Endpoint::RunCompletions() {
  void* tag = nullptr;
  bool ok = false;
  while (queue_->Next(&tag, &ok)) {
    const std::unique_ptr<Completion> completion(static_cast<Completion*>(tag));
    NES_CHECK(completion->is_published);
    completion->action(ok);
  }
}

}  // namespace nes
