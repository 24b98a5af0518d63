#include "nes-connectors/network/listener.h"

#include <optional>
#include <set>

#include "absl/strings/str_cat.h"
#include "boost/asio/co_spawn.hpp"
#include "boost/asio/detached.hpp"
#include "boost/asio/io_context.hpp"
#include "boost/asio/post.hpp"
#include "boost/asio/redirect_error.hpp"
#include "boost/asio/strand.hpp"
#include "boost/asio/use_awaitable.hpp"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-connectors/network/dialer.h"
#include "nes-connectors/network/server_uri.h"

namespace nes {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

// Further clients wait in the kernel's backlog.
constexpr size_t kMostCallers = 4096;
constexpr std::chrono::milliseconds kPauseWhenFull(100);

absl::Status CheckListenHost(absl::string_view host) {
  error_code error;
  std::ignore = asio::ip::make_address(std::string(host), error);
  if (!error || host == "localhost") return absl::OkStatus();
  return InvalidInput("`listen_host` takes an address of the worker, or '0.0.0.0' for all, not %s.",
                      Excerpt(host));
}

class Listener : public std::enable_shared_from_this<Listener> {
 public:
  Listener(Reception reception, IoPool& io)
      : reception_(std::move(reception)), acceptor_(asio::make_strand(io.context())) {}

  absl::Status Bind(const std::string& host, uint16_t port) {
    try {
      const tcp::endpoint address(asio::ip::make_address(host == "localhost" ? "127.0.0.1" : host),
                                  port);
      acceptor_ = tcp::acceptor(acceptor_.get_executor(), address);
      address_ = ServerUri::JoinHostAndPort(host, acceptor_.local_endpoint().port());
      return absl::OkStatus();
    } catch (const boost::system::system_error& error) {
      return InvalidInput(
          "Cannot listen on %s: %s. Choose another `listen_port`, or stop what has it.",
          ServerUri::JoinHostAndPort(host, port), error.code().message());
    }
  }

  const std::string& address() const { return address_; }

  void Start(std::shared_ptr<Inbox> inbox, const std::stop_token& stop) {
    inbox_ = std::move(inbox);
    asio::co_spawn(acceptor_.get_executor(), Accept(shared_from_this()), asio::detached);
    on_stop_.emplace(stop, [weak = weak_from_this(), strand = acceptor_.get_executor()] {
      asio::post(strand, [weak] {
        if (const std::shared_ptr<Listener> self = weak.lock()) self->Close();
      });
    });
  }

 private:
  static asio::awaitable<void> Accept(std::shared_ptr<Listener> self) {
    asio::steady_timer pause(self->acceptor_.get_executor());
    while (self->acceptor_.is_open()) {
      self->ShowCallers();
      error_code error = asio::error::no_descriptors;
      if (self->callers_.size() < kMostCallers) {
        tcp::socket socket =
            co_await self->acceptor_.async_accept(asio::redirect_error(asio::use_awaitable, error));
        if (!error && self->acceptor_.is_open()) self->Admit(std::move(socket));
      }
      if (!error || !self->acceptor_.is_open()) continue;
      pause.expires_after(kPauseWhenFull);
      co_await pause.async_wait(asio::use_awaitable);
    }
  }

  void Admit(tcp::socket socket) {
    WatchForVanishedPeer(socket.native_handle()).IgnoreError();  // It may have left already.
    const auto caller = std::make_shared<Caller>(std::move(socket));
    callers_.insert(caller);
    asio::co_spawn(acceptor_.get_executor(), reception_(caller.get(), inbox_.get()),
                   [self = shared_from_this(), caller](const std::exception_ptr& /*broken*/) {
                     self->callers_.erase(caller);
                     self->ShowCallers();
                   });
  }

  void ShowCallers() {
    inbox_->Show({.description = absl::StrCat("listening on ", address_, ", ",
                                              CountOf(callers_.size(), "client"))});
  }

  void Close() {
    error_code ignored;
    std::ignore = acceptor_.close(ignored);
    for (const std::shared_ptr<Caller>& caller : callers_) caller->Dismiss();
  }

  const Reception reception_;
  tcp::acceptor acceptor_;
  std::string address_;
  std::shared_ptr<Inbox> inbox_;
  std::set<std::shared_ptr<Caller>> callers_;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
};

}  // namespace

void Caller::Dismiss() {
  is_dismissed_ = true;
  waiting_.cancel();
  error_code ignored;
  std::ignore = socket_.shutdown(tcp::socket::shutdown_receive, ignored);
  // A client that reads no answers must not keep a write waiting.
  std::ignore = socket_.cancel(ignored);
}

std::function<void()> Caller::MakeSignal() {
  is_signalled_ = false;
  return [weak = weak_from_this()] {
    const std::shared_ptr<Caller> self = weak.lock();
    if (self == nullptr) return;
    asio::post(self->waiting_.get_executor(), [self] {
      self->is_signalled_ = true;
      self->waiting_.cancel();
    });
  };
}

asio::awaitable<bool> Caller::AwaitSignal() {
  error_code cancelled;
  while (!is_signalled_ && !is_dismissed_)
    co_await waiting_.async_wait(asio::redirect_error(asio::use_awaitable, cancelled));
  co_return is_signalled_;
}

asio::awaitable<bool> Caller::AwaitRoom(Inbox* inbox) {
  while (!is_dismissed_ && !inbox->has_room()) {
    inbox->OnRoom(MakeSignal());
    co_await AwaitSignal();
  }
  co_return !is_dismissed_;
}

std::vector<OptionDeclaration> ListenerOptions() {
  return {{.name = "listen_port",
           .kind = OptionKind::kInteger,
           .most = UINT16_MAX,
           .required = true,
           .summary = "The port. With 0 it takes a free one, which `status` shows."},
          {.name = "listen_host",
           .default_value = "127.0.0.1",
           .summary = "The worker's address to listen on; '0.0.0.0' for all.",
           .check = CheckListenHost}};
}

absl::StatusOr<std::unique_ptr<Source>> Listen(const std::string& scheme, const Options& options,
                                               Reception reception,
                                               const ConnectorContext& context) {
  const auto listener = std::make_shared<Listener>(std::move(reception), context.io);
  NES_RETURN_IF_ERROR(listener->Bind(options.GetText("listen_host"),
                                     static_cast<uint16_t>(options.GetInteger("listen_port"))));
  const auto start = [listener](std::shared_ptr<Inbox> inbox, const Place& /*place*/,
                                const std::stop_token& stop) {
    listener->Start(std::move(inbox), stop);
  };
  return MakePushedSource(absl::StrCat(scheme, "://", listener->address()), start, context);
}

}  // namespace nes
