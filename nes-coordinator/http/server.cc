#include "nes-coordinator/http/server.h"

#include <sys/socket.h>
#include <unistd.h>

#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "boost/asio/ip/tcp.hpp"
#include "spdlog/spdlog.h"

#include "nes-common/status.h"
#include "nes-coordinator/http/connection.h"
#include "nes-coordinator/http/limits.h"

namespace nes {
namespace {

using Tcp = boost::asio::ip::tcp;

// Past the limit, so many at a time are told why they are refused. Any more are just closed.
constexpr size_t kMostRefusals = 16;

// After a failure, such as for want of descriptors.
constexpr std::chrono::milliseconds kAcceptPause(50);

class ThreadedServer final : public HttpServer {
 public:
  ThreadedServer(TlsContext tls, HttpHandler handler)
      : tls_(std::move(tls)), handler_(std::move(handler)) {}

  ThreadedServer(const ThreadedServer&) = delete;
  ThreadedServer& operator=(const ThreadedServer&) = delete;

  ~ThreadedServer() override {
    accepting_.request_stop();
    shutdown(acceptor_.native_handle(), SHUT_RDWR);
    accepting_ = {};
    std::unique_lock lock(mutex_);
    for (const int socket : sockets_) shutdown(socket, SHUT_RDWR);
    closed_.wait(lock, [&] { return sockets_.empty(); });
  }

  absl::Status Listen(const Address& address) {
    const std::string host(absl::StripSuffix(absl::StripPrefix(address.host, "["), "]"));
    try {
      const auto found = Tcp::resolver(context_).resolve(host == "localhost" ? "127.0.0.1" : host,
                                                         absl::StrCat(address.port));
      acceptor_ = Tcp::acceptor(context_, found.begin()->endpoint());
      address_ = {.host = address.host, .port = acceptor_.local_endpoint().port()};
    } catch (const boost::system::system_error& error) {
      return absl::FailedPreconditionError(
          absl::StrFormat("Cannot serve HTTP on %s: %s. Choose another address for --http.",
                          address.ToString(), error.code().message()));
    }
    accepting_ = std::jthread([this](const std::stop_token& stop) {
      while (!stop.stop_requested()) Accept();
    });
    return absl::OkStatus();
  }

  const Address& address() const override { return address_; }

 private:
  void Accept() {
    const int socket = accept4(acceptor_.native_handle(), nullptr, nullptr, SOCK_CLOEXEC);
    if (socket < 0) return std::this_thread::sleep_for(kAcceptPause);
    std::unique_lock lock(mutex_);
    sockets_.insert(socket);
    const size_t count = sockets_.size();
    lock.unlock();
    if (count > kMostHttpConnections + kMostRefusals) return Close(socket);
    try {
      std::thread([=, this] {
        Serve(socket, /*has_room=*/count <= kMostHttpConnections);
        Close(socket);
      }).detach();
    } catch (const std::system_error&) {
      Close(socket);
    }
  }

  void Serve(int socket, bool has_room) const {
    try {
      Transport transport(socket);
      absl::Status refusal = tls_ == nullptr ? absl::OkStatus() : transport.StartTls(tls_);
      if (absl::IsUnavailable(refusal)) return;
      if (!has_room) {
        refusal = absl::UnavailableError(absl::StrFormat(
            "All %d connections are in use. Try again later.", kMostHttpConnections));
      }
      if (!refusal.ok()) return RefuseRequests(transport, HttpResponse::Error(refusal));
      ServeRequests(transport, handler_);
    } catch (const boost::system::system_error& error) {
      spdlog::warn("An HTTP connection has failed: {}", error.what());
    }
  }

  // Under the lock, so that the destructor cannot shut down a number that is in other use.
  void Close(int socket) {
    const std::scoped_lock lock(mutex_);
    sockets_.erase(socket);
    close(socket);
    closed_.notify_all();
  }

  const TlsContext tls_;
  const HttpHandler handler_;
  boost::asio::io_context context_;
  Tcp::acceptor acceptor_{context_};
  Address address_;

  std::mutex mutex_;
  std::condition_variable closed_;
  std::set<int> sockets_;
  std::jthread accepting_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(
    const Address& address, const std::optional<Identity>& identity, HttpHandler handler) {
  TlsContext tls;
  if (identity) {
    NES_ASSIGN_OR_RETURN(tls, MakeTlsContext(*identity));
  }
  auto server = std::make_unique<ThreadedServer>(std::move(tls), std::move(handler));
  NES_RETURN_IF_ERROR(server->Listen(address));
  return server;
}

}  // namespace nes
