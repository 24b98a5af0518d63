#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "absl/strings/str_cat.h"

#include "nes-common/program/doorbell.h"
#include "nes-common/status.h"
#include "nes-connectors/live/waiting.h"
#include "nes-connectors/tcp/tcp_options.h"
#include "nes-runtime/output/sink.h"

namespace nes {
namespace {

// Drops what the server has sent, which would otherwise make our closing look like a reset.
bool HasClosed(const FileDescriptor& socket) {
  constexpr int kMostReads = 64;
  std::array<char, size_t{16} << 10> ignored;
  for (int attempt = 0; attempt < kMostReads; ++attempt) {
    const ssize_t size = recv(socket.number(), ignored.data(), ignored.size(), MSG_DONTWAIT);
    if (size <= 0) return size == 0 || errno != EAGAIN;
  }
  return false;
}

class TcpSink final : public Sink {
 public:
  TcpSink(const Options& options, const ConnectorContext& context)
      : target_(TargetOf(options)),
        has_header_(options.GetBoolean("header")),
        io_(context.io),
        show_(context.show) {}

  absl::Status Start(absl::string_view header, const std::stop_token& /*stop*/) override {
    if (has_header_) header_ = std::string(header);
    Dial();
    return absl::OkStatus();
  }

  absl::Status Resume(absl::string_view header, const Place& /*place*/,
                      const std::stop_token& stop) override {
    return Start(header, stop);
  }

  absl::Status Write(absl::string_view bytes, const std::stop_token& stop) override {
    for (Backoff backoff;;) {
      absl::Status sent = dialer_ ? AwaitConnection(stop) : absl::OkStatus();
      if (sent.ok() && HasClosed(socket_))
        sent = absl::UnavailableError("It has closed the connection.");
      if (sent.ok()) sent = WriteAll(socket_.number(), bytes, "the socket", stop);
      if (sent.ok()) return sent;
      show_(Connection::Failing(
          absl::StrCat("cannot write to ", target_.ToString(), ": ", sent.message())));
      NES_RETURN_IF_ERROR(Pause(backoff.Next(), stop));
      Dial();
    }
  }

  absl::Status Finish(const std::stop_token& /*stop*/) override {
    if (!dialer_) HasClosed(socket_);
    return absl::OkStatus();
  }

 private:
  void Dial() {
    socket_ = FileDescriptor();
    connected_ = std::make_shared<Doorbell>();
    const auto on_done = [connected = connected_, show = show_, address = target_.ToString()] {
      show({.description = "connected to " + address});
      connected->Ring();
    };
    const auto on_failure = [show = show_,
                             address = target_.ToString()](const std::string& reason) {
      show(Connection::Failing(absl::StrCat("cannot reach ", address, ": ", reason)));
    };
    dialer_.emplace(io_, target_, on_done, on_failure);
  }

  absl::Status AwaitConnection(const std::stop_token& stop) {
    if (!connected_->Await(stop)) return Stopped();
    NES_ASSIGN_OR_RETURN(socket_, dialer_->TakeSocket());
    dialer_.reset();
    return WriteAll(socket_.number(), header_, "the socket", stop);
  }

  const DialTarget target_;
  const bool has_header_;
  IoPool& io_;
  const std::function<void(Connection)> show_;
  std::string header_;
  std::shared_ptr<Doorbell> connected_;
  std::optional<Dialer> dialer_;  // Until its socket has been taken.
  FileDescriptor socket_;
};

const SinkRegistration kTcpSink(
    {
        .name = "TCP",
        .summary = "Connects to a server and writes to it, and connects again whenever it has to.",
        .options = JoinOptions({TcpServerOptions(),
                                {{.name = "header",
                                  .kind = OptionKind::kBoolean,
                                  .default_value = "false",
                                  .summary = "Begin each connection with the format's header."}}}),
    },
    [](const Options& options,
       const ConnectorContext& context) -> absl::StatusOr<std::unique_ptr<Sink>> {
      return std::make_unique<TcpSink>(options, context);
    });

}  // namespace
}  // namespace nes
