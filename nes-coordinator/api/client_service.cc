#include "nes-coordinator/api/client_service.h"

#include <utility>

#include "absl/time/clock.h"

#include "grpc/client.grpc.pb.h"
#include "nes-coordinator/coordinator.h"

namespace nes {
namespace {

constexpr absl::Duration kDepartureCheck = absl::Milliseconds(100);

template <typename Message>
absl::Status Reply(absl::StatusOr<Message> answer, Message* reply) {
  NES_ASSIGN_OR_RETURN(*reply, std::move(answer));
  return absl::OkStatus();
}

class ClientService final : public proto::Coordinator::Service {
 public:
  ClientService(Coordinator& coordinator, const Network& network)
      : coordinator_(coordinator), network_(network) {}

  grpc::Status Submit(grpc::ServerContext* context, const proto::Script* script,
                      proto::Submission* reply) override {
    return ForAnyRole(*context, [&](Role role) {
      if (role == Role::kReader) return Reply(coordinator_.Show(*script), reply);
      return Reply(coordinator_.Submit(*script, [&] { return context->IsCancelled(); }), reply);
    });
  }

  grpc::Status Explain(grpc::ServerContext* context, const proto::ExplainRequest* request,
                       proto::Explanation* reply) override {
    return ForAdmin(*context, [&] {
      return Reply(coordinator_.Explain(request->script(), request->mlir()), reply);
    });
  }

  grpc::Status GetStatus(grpc::ServerContext* context, const proto::StatusRequest* request,
                         proto::StatusReply* reply) override {
    return ForAnyRole(*context, [&](Role) {
      if (!request->name().empty()) {
        return WithQuery(request->name(),
                         [&](Query& query) { *reply->add_queries() = query.DetailedStatus(); });
      }
      for (proto::QueryStatus& status : coordinator_.queries().Statuses())
        *reply->add_queries() = std::move(status);
      return absl::OkStatus();
    });
  }

  grpc::Status Wait(grpc::ServerContext* context, const proto::QueryName* request,
                    proto::QueryStatus* reply) override {
    const auto wait = [&](Query& query) {
      while (!query.AwaitEnd(absl::Now() + kDepartureCheck)) {
        if (context->IsCancelled()) return;
      }
      *reply = query.Status();
    };
    return ForAnyRole(*context, [&](Role) { return WithQuery(request->name(), wait); });
  }

  grpc::Status Stop(grpc::ServerContext* context, const proto::QueryName* request,
                    proto::QueryStatus* reply) override {
    const auto stop = [&](Query& query) {
      query.Stop();
      *reply = query.Status();
    };
    return ForAdmin(*context, [&] { return WithQuery(request->name(), stop); });
  }

  grpc::Status Tail(grpc::ServerContext* context, const proto::QueryName* request,
                    grpc::ServerWriter<proto::Results>* writer) override {
    const auto write = [&](const proto::Results& results) {
      return writer->Write(results);
    };
    const auto has_left = [&] {
      return context->IsCancelled();
    };
    return ForAnyRole(*context, [&](Role role) {
      return WithQuery(request->name(), [&](Query& query) {
        const auto cancel = [&] {
          query.Cancel();
        };
        const auto claim =
            role == Role::kAdmin ? ResultHub::Claim::kLossless : ResultHub::Claim::kNone;
        query.results().Read(
            {.claim = claim, .write = write, .has_left = has_left, .on_owner_left = cancel});
      });
    });
  }

  grpc::Status GetTopology(grpc::ServerContext* context, const proto::TopologyRequest* /*request*/,
                           proto::Topology* reply) override {
    return ForAnyRole(*context, [&](Role) {
      *reply = coordinator_.GetTopology();
      return absl::OkStatus();
    });
  }

  grpc::Status Move(grpc::ServerContext* context, const proto::MoveRequest* request,
                    proto::QueryStatus* reply) override {
    return ForAdmin(*context, [&] { return Reply(coordinator_.Move(*request), reply); });
  }

  grpc::Status Drain(grpc::ServerContext* context, const proto::DrainRequest* request,
                     proto::Drained* reply) override {
    return ForAdmin(*context, [&] { return Reply(coordinator_.Drain(*request), reply); });
  }

  grpc::Status Retire(grpc::ServerContext* context, const proto::RetireRequest* request,
                      proto::Retirement* reply) override {
    return ForAdmin(*context, [&] { return Reply(coordinator_.Retire(*request), reply); });
  }

 private:
  grpc::Status ForAnyRole(const grpc::ServerContext& context,
                          absl::FunctionRef<absl::Status(Role)> serve) const {
    const absl::StatusOr<Role> role = network_.RoleOf(context);
    return ToGrpc(role.ok() ? serve(*role) : role.status());
  }

  grpc::Status ForAdmin(const grpc::ServerContext& context,
                        absl::FunctionRef<absl::Status()> serve) const {
    return ForAnyRole(context, [&](Role role) {
      NES_RETURN_IF_ERROR(RequireAdmin(role));
      return serve();
    });
  }

  absl::Status WithQuery(const std::string& name, absl::FunctionRef<void(Query&)> use) const {
    const absl::StatusOr<std::shared_ptr<Query>> query = coordinator_.queries().Get(name);
    if (query.ok()) use(**query);
    return query.status();
  }

  Coordinator& coordinator_;
  const Network& network_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeClientService(Coordinator& coordinator, const Network& network) {
  return std::make_unique<ClientService>(coordinator, network);
}

}  // namespace nes
