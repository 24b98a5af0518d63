#include "nes-connectors/postgresql/postgres_server.h"

#include <algorithm>
#include <array>
#include <memory>
#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"

#include "nes-common/status.h"
#include "nes-connectors/network/secret.h"
#include "nes-connectors/network/tls_files.h"
#include "nes-connectors/postgresql/libpq.h"

namespace nes {
namespace {

// All else that a URI could give is a secret, a path on the worker, or ours to set.
constexpr auto kAllowedInUri = std::to_array<absl::string_view>(
    {"application_name", "channel_binding", "dbname", "host", "hostaddr", "port", "sslmode",
     "target_session_attrs", "user"});

absl::Status CheckUri(absl::string_view uri) {
  if (!absl::StartsWith(uri, "postgresql://") && !absl::StartsWith(uri, "postgres://"))
    return InvalidInput("This is no address of the form 'postgresql://user@host:5432/database'.");
  const absl::string_view rest = uri.substr(uri.find("//") + 2);
  const size_t at = rest.rfind('@');
  if ((at != absl::string_view::npos && rest.find(':') < at) ||
      absl::StrContains(rest, "password=")) {
    return InvalidInput(
        "A script is stored and shown, so its addresses take no password. Give `password_file` or "
        "`password_env`.");
  }
  return absl::OkStatus();
}

absl::StatusOr<PostgresKeywords> ParseUri(const std::string& uri) {
  const Libpq& library = Libpq::Get();
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> parsed(
      library.PQconninfoParse(uri.c_str(), nullptr), library.PQconninfoFree);
  if (parsed == nullptr)
    return InvalidInput(
        "`server_uri` is not of the form 'postgresql://user@host:5432/database?name=value'.");
  PostgresKeywords keywords;
  for (const PQconninfoOption* option = parsed.get(); option->keyword != nullptr; ++option) {
    if (option->val == nullptr) continue;
    if (std::ranges::count(kAllowedInUri, option->keyword) == 0)
      return InvalidInput("`server_uri` takes no `%s`, only %s.", option->keyword,
                          absl::StrJoin(kAllowedInUri, ", "));
    keywords[option->keyword] = option->val;
  }
  return keywords;
}

}  // namespace

std::vector<OptionDeclaration> PostgresServer::Declare() {
  return JoinOptions({{{.name = "server_uri",
                        .required = true,
                        .summary = "`postgresql://user@host:port/database`, perhaps with "
                                   "`?sslmode=...`. With a `ca_file` that is `verify-full`.",
                        .check = CheckUri}},
                      SecretOptions("password"),
                      TlsFiles::Declare()});
}

absl::StatusOr<PostgresServer> PostgresServer::Find(const Options& options, const FileRoot& files) {
  PostgresServer server{options, files};
  NES_RETURN_IF_ERROR(server.ListKeywords().status());
  return server;
}

absl::StatusOr<PostgresKeywords> PostgresServer::ListKeywords() const {
  NES_RETURN_IF_ERROR(Libpq::Get().status());
  NES_ASSIGN_OR_RETURN(PostgresKeywords keywords, ParseUri(options.GetText("server_uri")));
  NES_ASSIGN_OR_RETURN(const TlsFiles tls, TlsFiles::Find(options, /*uses_tls=*/true, files));
  NES_ASSIGN_OR_RETURN(const std::optional<std::string> password,
                       ReadSecret(options, "password", files));
  // Otherwise libpq would send the account's own, from ~/.pgpass, PGPASSWORD or ~/.postgresql, to
  // whichever server a query names.
  if (files.is_confined()) {
    if (password.value_or("").empty()) keywords["password"] = "none";
    if (tls.certificate.empty()) keywords["sslcert"] = "/dev/null/none";
  }
  keywords.insert({{"password", password.value_or("")},
                   {"sslrootcert", tls.authorities},
                   {"sslmode", tls.authorities.empty() ? "" : "verify-full"},
                   {"sslcert", tls.certificate},
                   {"sslkey", tls.key},
                   {"fallback_application_name", "nebulastream"},
                   {"client_encoding", "UTF8"},
                   {"connect_timeout", "2"},
                   {"keepalives_idle", "30"},
                   {"keepalives_interval", "10"},
                   {"keepalives_count", "3"}});
  return keywords;
}

}  // namespace nes
