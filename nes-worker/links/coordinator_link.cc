#include "nes-worker/links/coordinator_link.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "spdlog/spdlog.h"

#include "grpc/worker_control.grpc.pb.h"
#include "nes-rpc/stream.h"

namespace nes {
namespace {

constexpr size_t kCongestedBytes = size_t{4} << 20;

}  // namespace

CoordinatorLink::CoordinatorLink(Endpoint& endpoint, Address coordinator, Handlers handlers)
    : endpoint_(endpoint), coordinator_(std::move(coordinator)), handlers_(std::move(handlers)) {}

void CoordinatorLink::Maintain(absl::FunctionRef<proto::Registration()> describe) {
  const std::scoped_lock lock(mutex_);
  if (stream_ != nullptr || has_unacknowledged_loss_) return;
  stream_ = Stream<proto::Command, proto::WorkerMessage>::Dial(
      endpoint_, coordinator_, /*worker=*/"", &proto::WorkerControl::Stub::PrepareAsyncAttach,
      {.on_message = std::bind_front(&CoordinatorLink::OnCommand, this),
       .on_closed = std::bind_front(&CoordinatorLink::OnClosed, this)});
  proto::WorkerMessage message;
  *message.mutable_registration() = describe();
  if (stream_ != nullptr) stream_->Send(std::move(message));
}

void CoordinatorLink::AcknowledgeLoss() {
  const std::scoped_lock lock(mutex_);
  has_unacknowledged_loss_ = false;
}

void CoordinatorLink::Send(proto::WorkerMessage message) {
  const std::scoped_lock lock(mutex_);
  if (is_registered_) stream_->Send(std::move(message));
}

bool CoordinatorLink::has_failed() const {
  const std::scoped_lock lock(mutex_);
  return !last_complaint_.empty();
}

bool CoordinatorLink::is_congested() const {
  const std::scoped_lock lock(mutex_);
  return stream_ != nullptr && stream_->unsent_bytes() > kCongestedBytes;
}

void CoordinatorLink::OnCommand(proto::Command command) {
  if (command.has_welcome()) {
    const std::scoped_lock lock(mutex_);
    is_registered_ = true;
    last_complaint_.clear();
    spdlog::info("Registered with the coordinator at {}.", coordinator_.ToString());
  }
  handlers_.on_command(std::move(command));
}

void CoordinatorLink::OnClosed(const absl::Status& reason) {
  const bool was_refused = absl::IsAlreadyExists(reason) || absl::IsInvalidArgument(reason) ||
                           absl::IsPermissionDenied(reason);
  const std::string complaint =
      was_refused ? absl::StrCat("The coordinator refuses this worker: ", reason.message())
                  : absl::StrCat("Cannot reach the coordinator at ", coordinator_.ToString(), ".",
                                 SuspectCredentials(reason));
  std::unique_lock lock(mutex_);
  stream_.reset();
  const bool was_registered = std::exchange(is_registered_, false);
  has_unacknowledged_loss_ = was_registered;
  // A link may close because this worker is shutting down, so only a failed attempt is logged.
  if (!was_registered && std::exchange(last_complaint_, complaint) != complaint) {
    spdlog::warn("{} Trying again.", complaint);
  }
  lock.unlock();
  if (was_registered) handlers_.on_lost();
}

}  // namespace nes
