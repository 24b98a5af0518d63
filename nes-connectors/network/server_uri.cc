#include "nes-connectors/network/server_uri.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"

namespace nes {
namespace {

bool ReadAuthority(absl::string_view authority, ServerUri& uri) {
  const bool has_brackets = absl::ConsumePrefix(&authority, "[");
  uri.host = std::string(authority.substr(0, authority.find(has_brackets ? ']' : ':')));
  authority.remove_prefix(uri.host.size());
  if (!IsHost(uri.host) || (has_brackets && !absl::ConsumePrefix(&authority, "]"))) return false;
  uint32_t port = uri.scheme.usual_port;
  if (!authority.empty() &&
      (!absl::ConsumePrefix(&authority, ":") || !absl::SimpleAtoi(authority, &port)))
    return false;
  uri.port = static_cast<uint16_t>(port);
  return port > 0 && port <= UINT16_MAX;
}

}  // namespace

bool IsHost(absl::string_view text) {
  const auto is_allowed = [](char character) {
    return absl::ascii_isalnum(character) || absl::StrContains(".-_:%", character);
  };
  return !text.empty() && std::ranges::all_of(text, is_allowed) &&
         std::ranges::count(text, ':') != 1;
}

absl::StatusOr<ServerUri> ServerUri::Parse(absl::string_view text,
                                           absl::Span<const Scheme> schemes) {
  for (const Scheme& scheme : schemes) {
    if (!absl::StartsWithIgnoreCase(text, absl::StrCat(scheme.name, "://"))) continue;
    const absl::string_view rest = text.substr(scheme.name.size() + 3);
    const absl::string_view authority = rest.substr(0, rest.find_first_of("/?"));
    if (absl::StrContains(authority, '@')) {
      return InvalidInput(
          "A script is stored and shown, so its addresses take no user or password. Give "
          "`username`, "
          "and `password_file` or `password_env`.");
    }
    ServerUri uri{.scheme = scheme, .path = std::string(rest.substr(authority.size()))};
    if (!std::ranges::all_of(uri.path, absl::ascii_isgraph))
      return InvalidInput("An address takes blanks and letters beyond ASCII only as %%XX.");
    if (ReadAuthority(authority, uri)) return uri;
  }
  return InvalidInput("This is no address of the form '%s://host:%d'.", schemes[0].name,
                      schemes[0].usual_port);
}

std::string ServerUri::ToString() const {
  return absl::StrCat(scheme.name, "://", Authority(), path.substr(0, path.find('?')));
}

std::string ServerUri::JoinHostAndPort(const std::string& host, uint16_t port) {
  return absl::StrCat(absl::StrContains(host, ':') ? "[" + host + "]" : host, ":", port);
}

}  // namespace nes
