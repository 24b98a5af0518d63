#include "nes-coordinator/api/routes.h"

#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/time/clock.h"

#include "nes-common/json/compose.h"
#include "nes-common/suggestion.h"
#include "nes-common/version.h"
#include "nes-coordinator/api/json_forms.h"
#include "nes-coordinator/api/metrics.h"
#include "nes-coordinator/api/request_body.h"
#include "nes-coordinator/api/result_events.h"
#include "nes-coordinator/coordinator.h"
#include "nes-sql/location.h"

namespace nes {
namespace {

constexpr absl::Duration kDepartureCheck = absl::Milliseconds(100);

// Each with what SHOW calls it.
constexpr auto kCatalogs = std::to_array<std::pair<const char*, const char*>>({
    {"sources", "LOGICAL SOURCES"},
    {"physical-sources", "PHYSICAL SOURCES"},
    {"sinks", "SINKS"},
    {"tables", "TABLES"},
    {"streams", "STREAMS"},
    {"models", "MODELS"},
    {"engines", "ENGINES"},
    {"workers", "WORKERS"},
    {"functions", "FUNCTIONS"},
});

absl::Status Reply(const RestCall& call, std::string json) {
  call.exchange.Respond(HttpResponse::Json(std::move(json)));
  return absl::OkStatus();
}

// A file that is not found is a mistake in the script, and no missing resource.
absl::Status RefuseScript(const RestCall& call, const absl::Status& error) {
  if (!absl::IsNotFound(error) && !sql::MarkOf(error)) return error;
  call.exchange.Respond(HttpResponse::Error(error, 400));
  return absl::OkStatus();
}

absl::StatusOr<bool> IsSet(const RestCall& call, const std::string& parameter) {
  const auto& parameters = call.exchange.request().parameters;
  const auto found = parameters.find(parameter);
  if (found == parameters.end() || found->second == "false" || found->second == "0") return false;
  if (found->second.empty() || found->second == "true" || found->second == "1") return true;
  return InvalidInput("`%s` must be true or false.", parameter);
}

proto::Script MakeScript(std::string text, bool is_yaml) {
  proto::Script script;
  proto::Script::Part& part = *script.add_parts();
  part.set_origin("<request>");
  part.set_sql(std::move(text));
  part.set_is_yaml(is_yaml);
  return script;
}

// The body is JSON with the `known` members, or the script itself.
absl::StatusOr<proto::ExplainRequest> ReadScript(const RestCall& call,
                                                 const std::vector<std::string>& known) {
  const std::string type = absl::AsciiStrToLower(call.exchange.request().Header("content-type"));
  const absl::string_view text = absl::StripAsciiWhitespace(call.body);
  proto::ExplainRequest request;
  if (!text.empty() && !absl::StrContains(type, "json") && !absl::StartsWith(text, "{")) {
    *request.mutable_script() = MakeScript(call.body, absl::StrContains(type, "yaml"));
    return request;
  }
  NES_ASSIGN_OR_RETURN(const RequestBody body, RequestBody::Parse(call.body, known));
  if (body.Has("sql") == body.Has("yaml"))
    return InvalidInput(R"(Give the script as {"sql": "..."} or as {"yaml": "..."}.)");
  NES_ASSIGN_OR_RETURN(std::string script, body.GetText(body.Has("sql") ? "sql" : "yaml"));
  *request.mutable_script() = MakeScript(std::move(script), body.Has("yaml"));
  NES_ASSIGN_OR_RETURN(*request.mutable_script()->mutable_placement(), body.GetText("placement"));
  NES_ASSIGN_OR_RETURN(const bool with_mlir, body.GetFlag("mlir"));
  request.set_mlir(with_mlir);
  return request;
}

absl::Status PostStatements(const RestCall& call) {
  NES_ASSIGN_OR_RETURN(const auto request, ReadScript(call, {"sql", "yaml", "placement"}));
  const auto has_left = [&] {
    return call.exchange.HasLeft();
  };
  const absl::StatusOr<proto::Submission> submission =
      call.role == Role::kAdmin ? call.coordinator.Submit(request.script(), has_left)
                                : call.coordinator.Show(request.script());
  return submission.ok() ? Reply(call, ToJson(*submission))
                         : RefuseScript(call, submission.status());
}

absl::Status PostExplain(const RestCall& call) {
  NES_ASSIGN_OR_RETURN(const auto request, ReadScript(call, {"sql", "yaml", "placement", "mlir"}));
  const auto explanation = call.coordinator.Explain(request.script(), request.mlir());
  if (!explanation.ok()) return RefuseScript(call, explanation.status());
  return Reply(call, json::Object({{"text", json::String(explanation->text())},
                                   {"notes", json::Array(explanation->notes(), json::String)}}));
}

absl::Status GetQueries(const RestCall& call) {
  proto::StatusReply reply;
  for (proto::QueryStatus& status : call.coordinator.queries().Statuses())
    *reply.add_queries() = std::move(status);
  return Reply(call, ToJson(reply));
}

absl::Status GetQuery(const RestCall& call) {
  NES_ASSIGN_OR_RETURN(const bool waits, IsSet(call, "wait"));
  NES_ASSIGN_OR_RETURN(const auto query, call.coordinator.queries().Get(call.name));
  while (waits && !query->AwaitEnd(absl::Now() + kDepartureCheck)) {
    if (call.exchange.HasLeft()) return absl::CancelledError("The client has left.");
  }
  return Reply(call, ToJson(query->DetailedStatus()));
}

absl::Status DeleteQuery(const RestCall& call) {
  NES_ASSIGN_OR_RETURN(const auto query, call.coordinator.queries().Get(call.name));
  query->Stop();
  return Reply(call, ToJson(query->Status()));
}

absl::Status GetResults(const RestCall& call) {
  NES_ASSIGN_OR_RETURN(const bool is_lossless, IsSet(call, "lossless"));
  NES_ASSIGN_OR_RETURN(const bool only_follows, IsSet(call, "follow"));
  if (is_lossless) NES_RETURN_IF_ERROR(RequireAdmin(call.role));
  if (is_lossless && only_follows) return InvalidInput("Give `lossless` or `follow`, not both.");
  NES_ASSIGN_OR_RETURN(const auto query, call.coordinator.queries().Get(call.name));
  auto claim = is_lossless ? ResultHub::Claim::kLossless : ResultHub::Claim::kLive;
  if (only_follows || call.role != Role::kAdmin) claim = ResultHub::Claim::kNone;
  if (const auto stream = call.exchange.OpenEventStream()) StreamResults(*query, claim, *stream);
  return absl::OkStatus();
}

absl::Status PostMove(const RestCall& call) {
  NES_ASSIGN_OR_RETURN(const auto body, RequestBody::Parse(call.body, {"placement", "off"}));
  proto::MoveRequest request;
  request.set_name(call.name);
  NES_ASSIGN_OR_RETURN(*request.mutable_placement(), body.GetText("placement"));
  NES_ASSIGN_OR_RETURN(const std::vector<std::string> off, body.GetTexts("off"));
  request.mutable_off()->Add(off.begin(), off.end());
  NES_ASSIGN_OR_RETURN(const proto::QueryStatus moved, call.coordinator.Move(request));
  return Reply(call, ToJson(moved));
}

absl::Status GetTopology(const RestCall& call) {
  return Reply(call, ToJson(call.coordinator.GetTopology()));
}

absl::Status PostDrain(const RestCall& call) {
  NES_ASSIGN_OR_RETURN(const auto body, RequestBody::Parse(call.body, {"undo"}));
  NES_ASSIGN_OR_RETURN(const bool undoes, body.GetFlag("undo"));
  proto::DrainRequest request;
  request.set_worker(call.name);
  request.set_undo(undoes);
  NES_ASSIGN_OR_RETURN(const proto::Drained drained, call.coordinator.Drain(request));
  return Reply(call, json::Object({{"queries", json::Array(drained.queries(), json::String)}}));
}

absl::Status PostRetire(const RestCall& call) {
  NES_ASSIGN_OR_RETURN(const auto body, RequestBody::Parse(call.body, {"dry_run"}));
  NES_ASSIGN_OR_RETURN(const bool is_dry_run, body.GetFlag("dry_run"));
  NES_RETURN_IF_ERROR(CheckPlainName(call.name, "worker"));
  proto::RetireRequest request;
  request.set_worker(call.name);
  request.set_dry_run(is_dry_run);
  NES_ASSIGN_OR_RETURN(const proto::Retirement retirement, call.coordinator.Retire(request));
  return Reply(call, json::Object({{"losses", json::Array(retirement.losses(), json::String)}}));
}

absl::Status GetCatalog(const RestCall& call) {
  std::vector<std::string> names;
  for (const auto& [name, subject] : kCatalogs) {
    names.emplace_back(name);
    if (call.name != name) continue;
    NES_ASSIGN_OR_RETURN(
        const proto::Submission shown,
        call.coordinator.Show(MakeScript(absl::StrCat("SHOW ", subject), /*is_yaml=*/false)));
    return Reply(call, json::Object({{"entries", ToJson(shown.answers(0).listing())}}));
  }
  return absl::NotFoundError(
      absl::StrCat("There is no catalog ", Excerpt(call.name), ".", Suggest(call.name, names)));
}

absl::Status GetAbout(const RestCall& call) {
  const auto describe = [](const RestRoute& route) {
    return json::String(route.method + " " + route.path);
  };
  return Reply(call, json::Object({{"version", json::String(NES_VERSION)},
                                   {"role", json::String(NameOf(call.role))},
                                   {"routes", json::Array(RestRoutes(), describe)}}));
}

absl::Status GetMetrics(const RestCall& call) {
  call.exchange.Respond({.content_type = kMetricsType,
                         .body = WriteMetrics(call.coordinator.queries().Statuses(),
                                              call.coordinator.GetTopology())});
  return absl::OkStatus();
}

}  // namespace

absl::Span<const RestRoute> RestRoutes() {
  static const auto& routes = *new std::vector<RestRoute>{
      {"POST", "/v1/statements", Role::kReader, PostStatements, {}},
      {"POST", "/v1/explain", Role::kAdmin, PostExplain, {}},
      {"GET", "/v1/queries", Role::kReader, GetQueries, {}},
      {"GET", "/v1/queries/{name}", Role::kReader, GetQuery, {"wait"}},
      {"DELETE", "/v1/queries/{name}", Role::kAdmin, DeleteQuery, {}},
      // A browser cannot give a WebSocket or an EventSource any header.
      {"GET",
       "/v1/queries/{name}/results",
       Role::kReader,
       GetResults,
       {"lossless", "follow", "access_token"}},
      {"POST", "/v1/queries/{name}/move", Role::kAdmin, PostMove, {}},
      {"GET", "/v1/topology", Role::kReader, GetTopology, {}},
      {"POST", "/v1/workers/{name}/drain", Role::kAdmin, PostDrain, {}},
      {"POST", "/v1/workers/{name}/retire", Role::kAdmin, PostRetire, {}},
      {"GET", "/v1/catalog/{name}", Role::kReader, GetCatalog, {}},
      {"GET", "/v1/about", Role::kReader, GetAbout, {}},
      {"GET", "/metrics", Role::kReader, GetMetrics, {}},
  };
  return routes;
}

}  // namespace nes
