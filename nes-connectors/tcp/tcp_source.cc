#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

#include "nes-common/time/duration.h"
#include "nes-connectors/live/descriptor_input.h"
#include "nes-connectors/tcp/dialer.h"
#include "nes-runtime/input/source.h"

namespace nes {
namespace {

std::string AddressOf(const DialTarget& target) {
  const bool is_version_6 = absl::StrContains(target.host, ':');
  return absl::StrCat(is_version_6 ? "[" + target.host + "]" : target.host, ":", target.port);
}

// Dials, and then reads the socket like any other descriptor.
class TcpInput final : public LiveInput {
 public:
  TcpInput(DialTarget target, IoPool& io)
      : target_(std::move(target)), address_(AddressOf(target_)), io_(io) {}

  void Await(std::function<void()> on_ready) override {
    if (socket_ != nullptr) {
      socket_->Await(std::move(on_ready));
    } else {
      dialer_.emplace(io_, target_, std::move(on_ready));
    }
  }

  absl::StatusOr<Ending> Read(size_t room, std::string& bytes) override {
    if (socket_ == nullptr) NES_RETURN_IF_ERROR(AdoptSocket());
    const absl::StatusOr<Ending> ending = socket_->Read(room, bytes);
    if (ending.ok()) return *ending;
    return absl::DataLossError(absl::StrCat(
        ending.status().message(), " The connection broke before the server had closed it."));
  }

  Connection connection() const override {
    const bool is_up = socket_ != nullptr;
    return {.is_up = is_up, .description = (is_up ? "connected to " : "connecting to ") + address_};
  }

 private:
  absl::Status AdoptSocket() {
    absl::StatusOr<FileDescriptor> socket = dialer_->TakeSocket();
    dialer_.reset();
    if (absl::IsDeadlineExceeded(socket.status())) {
      return absl::FailedPreconditionError(absl::StrFormat(
          "Cannot connect within %s: %s. Check that a server listens at %s, or raise "
          "connect_timeout_seconds.",
          DescribeDuration(target_.timeout), socket.status().message(), address_));
    }
    NES_RETURN_IF_ERROR(socket.status());
    NES_ASSIGN_OR_RETURN(socket_, WatchDescriptor(*std::move(socket), io_));
    return absl::OkStatus();
  }

  DialTarget target_;
  std::string address_;
  IoPool& io_;
  std::optional<Dialer> dialer_;
  std::unique_ptr<LiveInput> socket_;  // Null until it is connected.
};

AddressFamily FamilyOf(const Options& options) {
  if (!options.Has("socket_domain")) return AddressFamily::kAny;
  return options.GetText("socket_domain") == "af_inet" ? AddressFamily::kVersion4
                                                       : AddressFamily::kVersion6;
}

absl::Status CheckHost(absl::string_view host) {
  const auto allowed = [](char character) {
    return absl::ascii_isalnum(character) || absl::StrContains(".-_:%", character);
  };
  const bool has_port = std::ranges::count(host, ':') == 1;
  if (std::ranges::all_of(host, allowed) && !has_port) return absl::OkStatus();
  return InvalidInput(
      "`socket_host` takes a name or an address, such as 'localhost' or '::1', not %s. The port "
      "goes in socket_port.",
      Excerpt(host));
}

absl::StatusOr<std::unique_ptr<Source>> Open(const Options& options,
                                             const ConnectorContext& context) {
  const int64_t seconds = options.GetInteger("connect_timeout_seconds");
  const DialTarget target{
      .host = options.GetText("socket_host"),
      .port = static_cast<uint16_t>(options.GetInteger("socket_port")),
      .family = FamilyOf(options),
      .timeout = seconds == 0 ? absl::InfiniteDuration() : absl::Seconds(seconds)};
  return MakeLiveSource("tcp://" + AddressOf(target),
                        std::make_unique<TcpInput>(target, context.io), context);
}

const SourceRegistration kTcpSource(
    {
        .name = "TCP",
        .summary = "Connects to a server, and reads until that closes the connection. A connection "
                   "that breaks fails the query.",
        .options = {{.name = "socket_host",
                     .required = true,
                     .summary = "The server's name or address.",
                     .check = CheckHost},
                    {.name = "socket_port",
                     .kind = OptionKind::kInteger,
                     .least = 1,
                     .most = UINT16_MAX,
                     .required = true,
                     .summary = "The server's port."},
                    {.name = "connect_timeout_seconds",
                     .kind = OptionKind::kInteger,
                     .default_value = "10",
                     .summary = "How long to keep trying to connect; 0 for no limit."},
                    {.name = "socket_domain",
                     .kind = OptionKind::kChoice,
                     .choices = {"af_inet", "af_inet6"},
                     .summary = "Only IPv4, or only IPv6. Default: either."},
                    {.name = "socket_type",
                     .kind = OptionKind::kChoice,
                     .choices = {"sock_stream"},
                     .summary = "TCP has no other type."},
                    HintOption("flush_interval_ms", OptionKind::kNumber),
                    HintOption("socket_buffer_size", OptionKind::kCount)},
        .is_always_live = true,
    },
    Open);

}  // namespace
}  // namespace nes
