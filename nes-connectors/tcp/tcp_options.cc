#include "nes-connectors/tcp/tcp_options.h"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-connectors/network/server_uri.h"

namespace nes {
namespace {

absl::Status CheckHost(absl::string_view host) {
  if (IsHost(host)) return absl::OkStatus();
  return InvalidInput(
      "`socket_host` takes a name or an address, such as 'localhost' or '::1', not %s. The port "
      "goes in socket_port.",
      Excerpt(host));
}

}  // namespace

std::vector<OptionDeclaration> TcpServerOptions() {
  return {{.name = "socket_host",
           .required = true,
           .summary = "The server's name or address.",
           .check = CheckHost},
          {.name = "socket_port",
           .kind = OptionKind::kInteger,
           .least = 1,
           .most = UINT16_MAX,
           .required = true,
           .summary = "The server's port."}};
}

DialTarget TargetOf(const Options& options) {
  return {.host = options.GetText("socket_host"),
          .port = static_cast<uint16_t>(options.GetInteger("socket_port"))};
}

}  // namespace nes
