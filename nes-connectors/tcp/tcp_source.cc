#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>

#include "nes-common/time/duration.h"
#include "nes-connectors/live/descriptor_input.h"
#include "nes-connectors/live/waiting.h"
#include "nes-connectors/network/dialer.h"
#include "nes-connectors/tcp/tcp_options.h"
#include "nes-connectors/text/delimiters.h"
#include "nes-runtime/input/source.h"

namespace nes {
namespace {

// Dials, and then reads the socket like any other descriptor.
class TcpInput final : public LiveInput {
 public:
  TcpInput(DialTarget target, IoPool& io)
      : target_(std::move(target)), address_(target_.ToString()), io_(io) {}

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

// Each connection is a stream of its own.
class RedialingInput final : public LiveInput {
 public:
  RedialingInput(DialTarget target, const Options& options, IoPool& io)
      : target_(std::move(target)), io_(io), pause_(io.context()) {
    const std::string& format = options.GetText("format");
    if (format == "CSV" || format == "JSON") line_end_ = TerminatorOf(options).back();
  }

  void Await(std::function<void()> on_ready) override {
    if (current_) return current_->Await(std::move(on_ready));
    pause_.expires_after(absl::ToChronoNanoseconds(backoff_.Next()));
    pause_.async_wait([on_ready = std::move(on_ready)](boost::system::error_code) { on_ready(); });
  }

  absl::StatusOr<Ending> Read(size_t room, std::string& bytes) override {
    if (!current_) {
      current_.emplace(target_, io_);
      return Ending::kMore;
    }
    const absl::StatusOr<Ending> ending = current_->Read(room, bytes);
    if (!bytes.empty()) backoff_.Reset();
    bytes.insert(0, std::exchange(open_line_, {}));
    if (ending.value_or(Ending::kMore) == Ending::kMore) HoldBackOpenLine(bytes);
    if (ending.ok() && *ending == Ending::kMore) return Ending::kMore;
    open_line_.clear();
    current_.reset();
    return Ending::kRestart;
  }

  Connection connection() const override {
    if (current_) return current_->connection();
    return {.is_up = false, .description = "connecting to " + target_.ToString()};
  }

 private:
  // If the connection breaks, the first digits of a number would pass for all of it.
  void HoldBackOpenLine(std::string& bytes) {
    constexpr size_t kLongestLine = size_t{64} << 10;
    if (!line_end_) return;
    const size_t start = bytes.rfind(*line_end_) + 1;
    if (bytes.size() - start > kLongestLine) return;
    open_line_ = bytes.substr(start);
    bytes.resize(start);
  }

  const DialTarget target_;
  IoPool& io_;
  boost::asio::steady_timer pause_;
  Backoff backoff_;
  std::optional<TcpInput> current_;
  std::optional<char> line_end_;
  std::string open_line_;
};

AddressFamily FamilyOf(const Options& options) {
  if (!options.Has("socket_domain")) return AddressFamily::kAny;
  return options.GetText("socket_domain") == "af_inet" ? AddressFamily::kVersion4
                                                       : AddressFamily::kVersion6;
}

absl::StatusOr<std::unique_ptr<Source>> Open(const Options& options,
                                             const ConnectorContext& context) {
  const int64_t seconds = options.GetInteger("connect_timeout_seconds");
  DialTarget target = TargetOf(options);
  target.family = FamilyOf(options);
  const std::string name = "tcp://" + target.ToString();
  if (options.GetBoolean("reconnect"))
    return MakeLiveSource(name, std::make_unique<RedialingInput>(target, options, context.io),
                          context);
  if (seconds > 0) target.timeout = absl::Seconds(seconds);
  return MakeLiveSource(name, std::make_unique<TcpInput>(target, context.io), context);
}

std::vector<OptionDeclaration> ListOptions() {
  return JoinOptions(
      {TcpServerOptions(),
       {{.name = "reconnect",
         .kind = OptionKind::kBoolean,
         .default_value = "false",
         .summary = "Never end: connect again whenever the connection closes or breaks."},
        {.name = "connect_timeout_seconds",
         .kind = OptionKind::kInteger,
         .default_value = "10",
         .summary = "Without that, how long to keep trying to connect; 0 for no limit."},
        {.name = "socket_domain",
         .kind = OptionKind::kChoice,
         .choices = {"af_inet", "af_inet6"},
         .summary = "Only IPv4, or only IPv6. Default: either."},
        {.name = "socket_type",
         .kind = OptionKind::kChoice,
         .choices = {"sock_stream"},
         .summary = "TCP has no other type."},
        HintOption("flush_interval_ms", OptionKind::kNumber),
        HintOption("socket_buffer_size", OptionKind::kCount)}});
}

const SourceRegistration kTcpSource(
    {
        .name = "TCP",
        .summary = "Connects to a server, and reads until that closes the connection. A connection "
                   "that breaks fails the query.",
        .options = ListOptions(),
        .is_always_live = true,
    },
    Open);

}  // namespace
}  // namespace nes
