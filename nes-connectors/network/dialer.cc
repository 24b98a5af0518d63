#include "nes-connectors/network/dialer.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <utility>

#include "absl/strings/str_cat.h"
#include "boost/asio/connect.hpp"
#include "boost/asio/io_context.hpp"
#include "boost/asio/ip/tcp.hpp"
#include "boost/asio/post.hpp"
#include "boost/asio/steady_timer.hpp"
#include "boost/asio/strand.hpp"

#include "nes-common/status.h"
#include "nes-connectors/network/server_uri.h"

namespace nes {
namespace {

using boost::asio::ip::tcp;
using boost::system::error_code;

constexpr std::chrono::milliseconds kFirstPause(20);
constexpr std::chrono::milliseconds kLongestPause(500);

constexpr int kQuietSeconds = 30;
constexpr int kProbeSeconds = 10;
constexpr int kProbes = 3;

absl::StatusOr<FileDescriptor> Configure(FileDescriptor socket) {
  if (fcntl(socket.number(), F_SETFL, O_NONBLOCK) != 0)
    return SystemError(errno, "Cannot set up the socket");
  NES_RETURN_IF_ERROR(WatchForVanishedPeer(socket.number()));
  return socket;
}

}  // namespace

std::string DialTarget::ToString() const { return ServerUri::JoinHostAndPort(host, port); }

absl::Status WatchForVanishedPeer(int socket) {
  const auto set = [&](int level, int name, int value) {
    return setsockopt(socket, level, name, &value, sizeof(value)) == 0;
  };
  if (set(SOL_SOCKET, SO_KEEPALIVE, 1) && set(IPPROTO_TCP, TCP_KEEPIDLE, kQuietSeconds) &&
      set(IPPROTO_TCP, TCP_KEEPINTVL, kProbeSeconds) && set(IPPROTO_TCP, TCP_KEEPCNT, kProbes)) {
    return absl::OkStatus();
  }
  return SystemError(errno, "Cannot set up the socket");
}

// Runs on one strand, and lives as long as any of its handlers.
class Dialer::Attempts : public std::enable_shared_from_this<Attempts> {
 public:
  Attempts(IoPool& io, DialTarget target, std::function<void()> on_done,
           std::function<void(const std::string&)> on_failure)
      : target_(std::move(target)),
        on_done_(std::move(on_done)),
        on_failure_(std::move(on_failure)),
        strand_(boost::asio::make_strand(io.context())) {}

  void Post(void (Attempts::*step)()) {
    boost::asio::post(strand_, std::bind_front(step, shared_from_this()));
  }

  void Begin() {
    deadline_.expires_after(absl::ToChronoNanoseconds(target_.timeout));
    deadline_.async_wait(Then(&Attempts::OnDeadline));
    Resolve();
  }

  void Stop() {
    on_done_ = nullptr;
    on_failure_ = nullptr;
    resolver_.cancel();
    deadline_.cancel();
    retry_.cancel();
    error_code ignored;
    std::ignore = socket_.close(ignored);
  }

  absl::StatusOr<FileDescriptor> TakeOutcome() { return std::move(outcome_); }

 private:
  // A handler that takes `step`, unless the attempts have stopped by then.
  template <typename... Results>
  std::function<void(Results...)> Then(void (Attempts::*step)(Results...)) {
    return [self = shared_from_this(), step](Results... results) {
      if (self->on_done_ != nullptr) std::invoke(step, self, results...);
    };
  }

  void Resolve() {
    const std::string port = absl::StrCat(target_.port);
    const auto flags = tcp::resolver::numeric_service;
    if (target_.family == AddressFamily::kAny) {
      resolver_.async_resolve(target_.host, port, flags, Then(&Attempts::OnResolved));
    } else {
      const tcp protocol = target_.family == AddressFamily::kVersion4 ? tcp::v4() : tcp::v6();
      resolver_.async_resolve(protocol, target_.host, port, flags, Then(&Attempts::OnResolved));
    }
  }

  void OnResolved(error_code error, const tcp::resolver::results_type& addresses) {
    if (error) return RetryAfter(error);
    boost::asio::async_connect(socket_, addresses, Then(&Attempts::OnConnected));
  }

  void OnConnected(error_code error, const tcp::endpoint& peer) {
    // Dialling a free local port often enough ends in a socket that is connected to itself.
    if (!error && socket_.local_endpoint(error) == peer) {
      error = boost::asio::error::connection_refused;
    }
    FileDescriptor socket(error ? -1 : socket_.release(error));
    if (error) return RetryAfter(error);
    Finish(Configure(std::move(socket)));
  }

  void RetryAfter(error_code error) {
    last_failure_ = error.message();
    if (on_failure_) on_failure_(last_failure_);
    std::ignore = socket_.close(error);
    retry_.expires_after(std::exchange(pause_, std::min(pause_ * 2, kLongestPause)));
    retry_.async_wait(Then(&Attempts::OnRetry));
  }

  void OnRetry(error_code /*error*/) { Resolve(); }

  void OnDeadline(error_code /*error*/) { Finish(absl::DeadlineExceededError(last_failure_)); }

  void Finish(absl::StatusOr<FileDescriptor> outcome) {
    outcome_ = std::move(outcome);
    const std::function<void()> on_done = on_done_;
    Stop();
    on_done();
  }

  DialTarget target_;
  std::function<void()> on_done_;  // Null once stopped.
  std::function<void(const std::string&)> on_failure_;
  boost::asio::strand<boost::asio::io_context::executor_type> strand_;
  tcp::resolver resolver_{strand_};
  tcp::socket socket_{strand_};
  boost::asio::steady_timer deadline_{strand_};
  boost::asio::steady_timer retry_{strand_};
  std::chrono::milliseconds pause_ = kFirstPause;
  std::string last_failure_ = "No answer";
  absl::StatusOr<FileDescriptor> outcome_;
};

Dialer::Dialer(IoPool& io, DialTarget target, std::function<void()> on_done,
               std::function<void(const std::string&)> on_failure)
    : attempts_(std::make_shared<Attempts>(io, std::move(target), std::move(on_done),
                                           std::move(on_failure))) {
  attempts_->Post(&Attempts::Begin);
}

Dialer::~Dialer() { attempts_->Post(&Attempts::Stop); }

absl::StatusOr<FileDescriptor> Dialer::TakeSocket() { return attempts_->TakeOutcome(); }

}  // namespace nes
