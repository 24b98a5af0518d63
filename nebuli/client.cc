#include "nebuli/client.h"

#include <cstdlib>
#include <utility>

#include "absl/time/clock.h"
#include "grpcpp/channel.h"

#include "grpc/client.grpc.pb.h"
#include "nes-common/status.h"

namespace nes {
namespace {

using Stub = proto::Coordinator::Stub;

// A script may start the coordinator in one line, and call it in the next.
constexpr absl::Duration kStartingTime = absl::Seconds(2);

proto::QueryName Named(const std::string& name) {
  proto::QueryName request;
  request.set_name(name);
  return request;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Network>> MakeClientNetwork(std::string folder) {
  if (const char* usual = std::getenv("NES_CREDENTIALS"); folder.empty() && usual != nullptr)
    folder = usual;
  NES_ASSIGN_OR_RETURN(std::optional<Credentials> credentials, Credentials::OfClient(folder));
  return MakeTcpNetwork(std::move(credentials));
}

Client::Client(Network& network, Address coordinator)
    : coordinator_(std::move(coordinator)),
      channel_(network.Connect(coordinator_, /*worker=*/"")) {}

void Client::AwaitConnection() const {
  channel_->WaitForConnected(absl::ToChronoTime(absl::Now() + kStartingTime));
}

Client Client::Until(std::stop_token stop) const {
  Client copy = *this;
  copy.stop_ = std::move(stop);
  return copy;
}

Client Client::Within(absl::Duration limit) const {
  Client copy = *this;
  copy.limit_ = limit;
  return copy;
}

template <typename Reply, typename Request, typename Method>
absl::StatusOr<Reply> Client::Call(Method method, const Request& request) const {
  grpc::ClientContext context;
  context.set_deadline(absl::ToChronoTime(absl::Now() + limit_));
  const std::stop_callback cancel(stop_, [&] { context.TryCancel(); });
  Reply reply;
  Stub stub(channel_);
  NES_RETURN_IF_ERROR(Explained((stub.*method)(&context, request, &reply)));
  return reply;
}

absl::StatusOr<proto::Submission> Client::Submit(const proto::Script& script) const {
  return Call<proto::Submission>(&Stub::Submit, script);
}

absl::StatusOr<proto::Explanation> Client::Explain(const proto::Script& script,
                                                   bool with_mlir) const {
  proto::ExplainRequest request;
  *request.mutable_script() = script;
  request.set_mlir(with_mlir);
  return Call<proto::Explanation>(&Stub::Explain, request);
}

absl::StatusOr<proto::StatusReply> Client::GetStatus(const std::string& name) const {
  proto::StatusRequest request;
  request.set_name(name);
  return Call<proto::StatusReply>(&Stub::GetStatus, request);
}

absl::StatusOr<proto::QueryStatus> Client::Wait(const std::string& name) const {
  return Call<proto::QueryStatus>(&Stub::Wait, Named(name));
}

absl::StatusOr<proto::QueryStatus> Client::Stop(const std::string& name) const {
  return Call<proto::QueryStatus>(&Stub::Stop, Named(name));
}

absl::StatusOr<proto::Topology> Client::GetTopology() const {
  return Call<proto::Topology>(&Stub::GetTopology, proto::TopologyRequest());
}

absl::StatusOr<proto::QueryStatus> Client::Move(const proto::MoveRequest& request) const {
  return Call<proto::QueryStatus>(&Stub::Move, request);
}

absl::StatusOr<proto::Drained> Client::Drain(const proto::DrainRequest& request) const {
  return Call<proto::Drained>(&Stub::Drain, request);
}

absl::StatusOr<proto::Retirement> Client::Retire(const proto::RetireRequest& request) const {
  return Call<proto::Retirement>(&Stub::Retire, request);
}

absl::Status Client::Tail(const std::string& name,
                          absl::FunctionRef<absl::Status(const proto::Results&)> consume) const {
  grpc::ClientContext context;
  context.set_deadline(absl::ToChronoTime(absl::Now() + limit_));
  const std::stop_callback cancel(stop_, [&] { context.TryCancel(); });
  const auto reader = Stub(channel_).Tail(&context, Named(name));
  absl::Status status;
  for (proto::Results results; reader->Read(&results);) {
    *was_reached_ = true;
    if (status.ok()) status = consume(results);
    if (!status.ok()) context.TryCancel();
  }
  status.Update(Explained(reader->Finish()));
  return status;
}

absl::Status Client::Explained(const grpc::Status& status) const {
  absl::Status converted = FromGrpc(status);
  if (converted.ok()) *was_reached_ = true;
  if (absl::IsCancelled(converted) && stop_.stop_requested()) {
    return absl::CancelledError("Interrupted.");
  }
  if (!absl::IsUnavailable(converted) && !absl::IsCancelled(converted) &&
      !absl::IsUnimplemented(converted)) {
    return converted;
  }
  if (const absl::string_view hint = SuspectCredentials(converted); !*was_reached_ && !hint.empty())
    return absl::UnavailableError(
        absl::StrFormat("Cannot reach a coordinator at %s.%s", coordinator_.ToString(), hint));
  if (*was_reached_) {
    return absl::UnavailableError(
        absl::StrFormat("Lost the coordinator at %s. If it has ended, so have its queries that "
                        "are not durable, and their output is incomplete.",
                        coordinator_.ToString()));
  }
  return absl::UnavailableError(absl::StrFormat(
      "Cannot reach a coordinator at %s. Start one with `nes-coordinator`, name another with -s "
      "HOST:PORT, or do without one: `nebuli run FILE`.",
      coordinator_.ToString()));
}

}  // namespace nes
