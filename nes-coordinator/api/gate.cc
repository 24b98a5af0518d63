#include "nes-coordinator/api/gate.h"

#include <arpa/inet.h>

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-rpc/address.h"

namespace nes {
namespace {

// Of HOST or HOST:PORT, in lower case. Empty if it is neither.
std::string HostOf(absl::string_view authority) {
  absl::StatusOr<Address> address = Address::Parse(authority);
  if (!address.ok()) address = Address::Parse(absl::StrCat(authority, ":0"));
  return address.ok() ? absl::AsciiStrToLower(address->host) : "";
}

bool IsNumeric(const std::string& host) {
  in_addr number{};
  return absl::StartsWith(host, "[") || inet_pton(AF_INET, host.c_str(), &number) == 1;
}

}  // namespace

absl::StatusOr<Gate> Gate::Make(const std::string& host, const std::vector<std::string>& origins,
                                std::optional<Tokens> tokens) {
  Gate gate;
  gate.hosts_ = {"localhost", absl::AsciiStrToLower(host)};
  gate.tokens_ = std::move(tokens);
  for (const std::string& given : origins) {
    const std::string origin = absl::AsciiStrToLower(absl::StripSuffix(given, "/"));
    absl::string_view authority = origin;
    const bool is_secure = absl::ConsumePrefix(&authority, "https://");
    if ((!is_secure && !absl::ConsumePrefix(&authority, "http://")) || HostOf(authority).empty()) {
      return InvalidInput("--allow-origin: %s is no origin. Write it as in http://localhost:3000.",
                          Excerpt(given));
    }
    gate.hosts_.insert(HostOf(authority));
    // A browser leaves the usual port out.
    gate.origins_.emplace(absl::StripSuffix(origin, is_secure ? ":443" : ":80"));
  }
  return gate;
}

absl::Status Gate::CheckHost(const HttpRequest& request) const {
  const std::string host = HostOf(request.Header("host"));
  if (host.empty()) return InvalidInput("The request needs one Host header.");
  // With TLS the certificate vouches for the name, and the token for the caller.
  if (tokens_ || hosts_.contains(host) || IsNumeric(host)) return absl::OkStatus();
  return absl::PermissionDeniedError(
      absl::StrFormat("This server does not go by the name %s. Use its IP address, or start it "
                      "with --allow-origin http://%s.",
                      host, request.Header("host")));
}

absl::Status Gate::CheckOrigin(const HttpRequest& request) const {
  if (!request.headers.contains("origin")) {
    // Images, scripts and links are fetched without an Origin.
    const std::string site = request.Header("sec-fetch-site");
    if (site.empty() || site == "same-origin" || site == "none") return absl::OkStatus();
    return absl::PermissionDeniedError(
        "A page of another origin has caused this request. Enter the address yourself.");
  }
  const std::string origin = request.Header("origin");
  const std::string own = absl::StrCat(tokens_ ? "https://" : "http://", request.Header("host"));
  if (absl::EqualsIgnoreCase(origin, own) || IsListed(origin)) return absl::OkStatus();
  return absl::PermissionDeniedError(absl::StrFormat(
      "Pages of %s may not use this server. If they should, start it with --allow-origin.",
      Excerpt(origin)));
}

absl::StatusOr<Role> Gate::Authenticate(const HttpRequest& request) const {
  if (!tokens_) return Role::kAdmin;
  const auto parameter = request.parameters.find("access_token");
  if (parameter == request.parameters.end())
    return tokens_->Authenticate(request.Header("authorization"));
  return tokens_->Authenticate("Bearer " + parameter->second);
}

}  // namespace nes
