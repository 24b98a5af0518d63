#include "nes-coordinator/client_service.h"

#include <utility>

#include "absl/time/clock.h"

#include "grpc/client.grpc.pb.h"
#include "nes-coordinator/coordinator.h"

namespace nes {
namespace {

constexpr absl::Duration kDepartureCheck = absl::Milliseconds(100);

template <typename Message>
grpc::Status Reply(absl::StatusOr<Message> answer, Message* reply) {
  if (!answer.ok()) return ToGrpc(answer.status());
  *reply = *std::move(answer);
  return grpc::Status::OK;
}

class ClientService final : public proto::Coordinator::Service {
 public:
  explicit ClientService(Coordinator& coordinator) : coordinator_(coordinator) {}

  grpc::Status Submit(grpc::ServerContext* context, const proto::Script* script,
                      proto::Submission* reply) override {
    return Reply(coordinator_.Submit(*script, [&] { return context->IsCancelled(); }), reply);
  }

  grpc::Status Explain(grpc::ServerContext* /*context*/, const proto::ExplainRequest* request,
                       proto::Explanation* reply) override {
    return Reply(coordinator_.Explain(request->script(), request->mlir()), reply);
  }

  grpc::Status GetStatus(grpc::ServerContext* /*context*/, const proto::StatusRequest* request,
                         proto::StatusReply* reply) override {
    if (!request->name().empty()) {
      return WithQuery(request->name(),
                       [&](Query& query) { *reply->add_queries() = query.DetailedStatus(); });
    }
    for (const auto& query : coordinator_.queries().Listed())
      *reply->add_queries() = query->Status();
    return grpc::Status::OK;
  }

  grpc::Status Wait(grpc::ServerContext* context, const proto::QueryName* request,
                    proto::QueryStatus* reply) override {
    return WithQuery(request->name(), [&](Query& query) {
      while (!query.AwaitEnd(absl::Now() + kDepartureCheck)) {
        if (context->IsCancelled()) return;
      }
      *reply = query.Status();
    });
  }

  grpc::Status Stop(grpc::ServerContext* /*context*/, const proto::QueryName* request,
                    proto::QueryStatus* reply) override {
    return WithQuery(request->name(), [&](Query& query) {
      query.Stop();
      *reply = query.Status();
    });
  }

  grpc::Status Tail(grpc::ServerContext* context, const proto::QueryName* request,
                    grpc::ServerWriter<proto::Results>* writer) override {
    return WithQuery(request->name(), [&](Query& query) {
      const auto write = [&](const proto::Results& results) {
        return writer->Write(results);
      };
      const auto has_left = [&] {
        return context->IsCancelled();
      };
      query.results().Read({.write = write, .has_left = has_left, .on_owner_left = [&] {
                              query.Cancel();
                            }});
    });
  }

  grpc::Status GetTopology(grpc::ServerContext* /*context*/,
                           const proto::TopologyRequest* /*request*/,
                           proto::Topology* reply) override {
    *reply = coordinator_.GetTopology();
    return grpc::Status::OK;
  }

  grpc::Status Move(grpc::ServerContext* /*context*/, const proto::MoveRequest* request,
                    proto::QueryStatus* reply) override {
    return Reply(coordinator_.Move(*request), reply);
  }

  grpc::Status Drain(grpc::ServerContext* /*context*/, const proto::DrainRequest* request,
                     proto::Drained* reply) override {
    return Reply(coordinator_.Drain(*request), reply);
  }

  grpc::Status Retire(grpc::ServerContext* /*context*/, const proto::RetireRequest* request,
                      proto::Retirement* reply) override {
    return Reply(coordinator_.Retire(*request), reply);
  }

 private:
  grpc::Status WithQuery(const std::string& name, absl::FunctionRef<void(Query&)> use) {
    const absl::StatusOr<std::shared_ptr<Query>> query = coordinator_.queries().Get(name);
    if (query.ok()) use(**query);
    return ToGrpc(query.status());
  }

  Coordinator& coordinator_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeClientService(Coordinator& coordinator) {
  return std::make_unique<ClientService>(coordinator);
}

}  // namespace nes
