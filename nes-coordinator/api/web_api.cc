#include "nes-coordinator/api/web_api.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

#include "nes-common/json/compose.h"
#include "nes-common/suggestion.h"
#include "nes-coordinator/api/gate.h"
#include "nes-coordinator/api/pages.h"
#include "nes-coordinator/api/routes.h"
#include "nes-coordinator/coordinator.h"
#include "nes-coordinator/http/server.h"

namespace nes {
namespace {

// Should data ever end up as markup, it still could run no script and send nothing elsewhere.
constexpr const char* kContentPolicy =
    "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
    "object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

// What stands for the braces, if the path is the route's.
std::optional<std::string> Match(const RestRoute& route, const std::vector<std::string>& path) {
  const std::vector<absl::string_view> pattern = absl::StrSplit(route.path, '/', absl::SkipEmpty());
  if (pattern.size() != path.size()) return std::nullopt;
  std::string name;
  for (size_t index = 0; index < path.size(); ++index) {
    if (absl::StartsWith(pattern[index], "{")) {
      name = path[index];
    } else if (pattern[index] != path[index]) {
      return std::nullopt;
    }
  }
  return name;
}

// Says which methods the path takes, or else which path may be meant.
void RefusePath(HttpExchange& exchange) {
  const HttpRequest& request = exchange.request();
  const std::string path = "/" + absl::StrJoin(request.path, "/");
  std::vector<std::string> methods;
  std::vector<std::string> paths;
  for (const RestRoute& route : RestRoutes()) {
    if (Match(route, request.path)) methods.push_back(route.method);
    paths.push_back(route.path);
  }
  if (!methods.empty()) {
    exchange.AddHeader("Allow", absl::StrJoin(methods, ", "));
    return exchange.Respond(HttpResponse::Error(
        InvalidInput("%s takes %s.", Excerpt(path), absl::StrJoin(methods, " or ")), 405));
  }
  const std::optional<std::string> close = ClosestMatch(path, paths);
  exchange.Respond(HttpResponse::Error(absl::NotFoundError(
      absl::StrCat("There is nothing at ", Excerpt(path), ". ",
                   close ? "Did you mean " + *close + "?" : "/openapi.json lists the routes."))));
}

absl::Status CheckParameters(const RestRoute& route, const HttpRequest& request) {
  for (const auto& [name, value] : request.parameters) {
    if (std::ranges::count(route.parameters, name) > 0) continue;
    return InvalidInput(
        "Unknown parameter %s.%s", Excerpt(name),
        route.parameters.empty() ? " This route takes none." : Suggest(name, route.parameters));
  }
  return absl::OkStatus();
}

// A port alone means loopback.
std::string Completed(absl::string_view address) {
  const absl::string_view port = absl::StripPrefix(address, ":");
  if (std::ranges::all_of(port, absl::ascii_isdigit)) return absl::StrCat("127.0.0.1:", port);
  return std::string(address);
}

class RunningWebApi final : public WebApi {
 public:
  RunningWebApi(Coordinator& coordinator, Gate gate, std::optional<FileRoot> pages,
                Role highest_role)
      : coordinator_(coordinator),
        gate_(std::move(gate)),
        pages_(std::move(pages)),
        highest_role_(highest_role) {}

  RunningWebApi(const RunningWebApi&) = delete;
  RunningWebApi& operator=(const RunningWebApi&) = delete;

  ~RunningWebApi() override { coordinator_.Close(); }

  absl::Status Listen(const Address& address, const std::optional<Identity>& identity) {
    has_tls_ = identity.has_value();
    NES_ASSIGN_OR_RETURN(server_, HttpServer::Start(address, identity,
                                                    std::bind_front(&RunningWebApi::Handle, this)));
    return absl::OkStatus();
  }

  std::string url() const override {
    Address address = server_->address();
    if (address.IsWildcard()) address.host = "localhost";
    return absl::StrCat(has_tls_ ? "https://" : "http://", address.ToString(), "/");
  }

 private:
  void Handle(HttpExchange& exchange) const {
    exchange.AddHeader("Content-Security-Policy", kContentPolicy);
    exchange.AddHeader("X-Content-Type-Options", "nosniff");
    exchange.AddHeader("Cache-Control", "no-store");
    if (const std::string origin = exchange.request().Header("origin"); gate_.IsListed(origin))
      exchange.AddHeader("Access-Control-Allow-Origin", origin);
    const absl::Status served = Serve(exchange);
    if (absl::IsUnauthenticated(served)) exchange.AddHeader("WWW-Authenticate", "Bearer");
    if (!served.ok()) exchange.Respond(HttpResponse::Error(served));
  }

  absl::Status Serve(HttpExchange& exchange) const {
    const HttpRequest& request = exchange.request();
    NES_RETURN_IF_ERROR(gate_.CheckHost(request));
    NES_ASSIGN_OR_RETURN(std::optional<HttpResponse> file, FindPublic(request));
    if (file) {
      exchange.Respond(*std::move(file));
      return absl::OkStatus();
    }
    NES_RETURN_IF_ERROR(gate_.CheckOrigin(request));
    if (request.method == "OPTIONS") {
      exchange.AddHeader("Access-Control-Allow-Methods", "GET, POST, DELETE");
      exchange.AddHeader("Access-Control-Allow-Headers", "Authorization, Content-Type");
      exchange.Respond({});
      return absl::OkStatus();
    }
    for (const RestRoute& route : RestRoutes()) {
      const std::optional<std::string> name = Match(route, request.path);
      if (name && route.method == request.method) return Call(route, *name, exchange);
    }
    RefusePath(exchange);
    return absl::OkStatus();
  }

  // These tell nothing of the cluster, so they need no token, and any page may link to them.
  absl::StatusOr<std::optional<HttpResponse>> FindPublic(const HttpRequest& request) const {
    if (request.method != "GET") return std::nullopt;
    const std::string path = request.path.empty() ? "index.html" : absl::StrJoin(request.path, "/");
    if (path == "health") return HttpResponse::Json(json::Object({{"status", json::String("ok")}}));
    absl::string_view page = path;
    if (path != "pages" && !absl::ConsumePrefix(&page, "pages/")) return FindEmbeddedFile(path);
    if (!pages_) return absl::NotFoundError("This server was started without --pages.");
    return ReadPage(*pages_, path == "pages" ? "index.html" : std::string(page));
  }

  absl::Status Call(const RestRoute& route, const std::string& name, HttpExchange& exchange) const {
    NES_RETURN_IF_ERROR(CheckParameters(route, exchange.request()));
    NES_ASSIGN_OR_RETURN(const Role own_role, gate_.Authenticate(exchange.request()));
    const Role role = std::min(own_role, highest_role_);
    if (route.least_role == Role::kAdmin) NES_RETURN_IF_ERROR(RequireAdmin(role));
    std::optional<std::string> body = exchange.ReadBody();
    if (!body) return absl::OkStatus();
    return route.serve({.coordinator = coordinator_,
                        .exchange = exchange,
                        .role = role,
                        .name = name,
                        .body = *std::move(body)});
  }

  Coordinator& coordinator_;
  const Gate gate_;
  const std::optional<FileRoot> pages_;
  const Role highest_role_;
  bool has_tls_ = false;
  std::unique_ptr<HttpServer> server_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<WebApi>> WebApi::Start(Coordinator& coordinator,
                                                      const WebFlags& flags,
                                                      const Exposure& exposure, Role highest_role) {
  if (flags.address.empty()) return nullptr;
  NES_ASSIGN_OR_RETURN(const Address address, exposure.Admit("--http", Completed(flags.address)));
  NES_ASSIGN_OR_RETURN(const auto credentials, Credentials::OfCoordinator(exposure.credentials));
  NES_ASSIGN_OR_RETURN(Gate gate, Gate::Make(address.host, flags.origins,
                                             credentials ? credentials->admitted : std::nullopt));
  std::optional<FileRoot> pages;
  if (!flags.pages.empty()) {
    NES_ASSIGN_OR_RETURN(pages, FileRoot::ConfinedTo(flags.pages, "--pages"));
  }
  auto api =
      std::make_unique<RunningWebApi>(coordinator, std::move(gate), std::move(pages), highest_role);
  NES_RETURN_IF_ERROR(
      api->Listen(address, credentials ? std::optional(credentials->identity) : std::nullopt));
  return api;
}

}  // namespace nes
