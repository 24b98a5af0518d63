#include "nes-coordinator/http/transport.h"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <optional>
#include <tuple>

#include "boost/asio/ip/tcp.hpp"
#include "boost/asio/ssl.hpp"

#include "nes-common/status.h"
#include "nes-coordinator/http/limits.h"

namespace nes {
namespace {

namespace asio = boost::asio;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kLingerTime(2);
constexpr char kTlsHandshakeRecord = 22;

}  // namespace

struct Transport::Layers {
  asio::ip::tcp::socket plain;
  std::optional<asio::ssl::stream<asio::ip::tcp::socket&>> secure;
};

absl::StatusOr<TlsContext> MakeTlsContext(const Identity& identity) {
  auto tls = std::make_shared<asio::ssl::context>(asio::ssl::context::tls_server);
  SSL_CTX_set_min_proto_version(tls->native_handle(), TLS1_2_VERSION);
  try {
    tls->use_certificate_chain(asio::buffer(identity.certificate));
    tls->use_private_key(asio::buffer(identity.key), asio::ssl::context::pem);
  } catch (const boost::system::system_error& error) {
    return InvalidInput("The certificate cannot serve HTTPS: %s", error.what());
  }
  return tls;
}

// The protocol matters only to calls that ask for an address.
Transport::Transport(int socket)
    : socket_(socket),
      layers_(
          std::make_unique<Layers>(asio::ip::tcp::socket(context_, asio::ip::tcp::v4(), socket))) {
  layers_->plain.set_option(asio::ip::tcp::no_delay(true));
}

Transport::~Transport() {
  Error ignored;
  layers_->plain.release(ignored);
}

absl::Status Transport::StartTls(const TlsContext& tls) {
  char first = 0;
  Error error = Await(kHeadTime, [&](Completion done) {
    layers_->plain.async_receive(asio::buffer(&first, 1), asio::socket_base::message_peek,
                                 std::move(done));
  });
  if (error) return absl::UnavailableError(error.message());
  if (first != kTlsHandshakeRecord) return InvalidInput("This port takes TLS. Write https://.");
  error = Await(kHeadTime, [&](Completion done) {
    layers_->secure.emplace(layers_->plain, *tls)
        .async_handshake(asio::ssl::stream_base::server,
                         [done = std::move(done)](Error result) mutable { done(result, 0); });
  });
  return error ? absl::UnavailableError(error.message()) : absl::OkStatus();
}

Transport::Error Transport::Await(std::chrono::seconds limit,
                                  absl::FunctionRef<void(Completion)> start) {
  std::optional<Error> result;
  start([&](Error error, size_t /*bytes*/) { result = error; });
  const Clock::time_point deadline = Clock::now() + limit;
  context_.restart();
  while (!result && Clock::now() < deadline && !context_.stopped())
    context_.run_one_until(deadline);
  if (result) return *result;
  Cut();
  return asio::error::timed_out;
}

void Transport::Poll() {
  context_.restart();
  context_.poll();
}

bool Transport::HasLeft() const {
  pollfd watch{.fd = socket_, .events = POLLRDHUP};
  return poll(&watch, 1, 0) > 0;
}

void Transport::Finish() {
  if (layers_->secure) {
    // Sends close_notify, without waiting for the client's.
    SSL_set_shutdown(layers_->secure->native_handle(), SSL_RECEIVED_SHUTDOWN);
    std::ignore = Await(kLingerTime, [&](Completion done) {
      layers_->secure->async_shutdown(
          [done = std::move(done)](Error result) mutable { done(result, 0); });
    });
  }
  shutdown(socket_, SHUT_WR);
  std::array<char, 16384> discarded{};
  const auto discard = [&](Completion done) {
    layers_->plain.async_read_some(asio::buffer(discarded), std::move(done));
  };
  const Clock::time_point deadline = Clock::now() + kLingerTime;
  while (Clock::now() < deadline) {
    if (Await(kLingerTime, discard)) return;
  }
}

void Transport::Cut() {
  ShutDown();
  context_.restart();
  context_.run();
}

void Transport::ShutDown() const { shutdown(socket_, SHUT_RDWR); }

void Transport::Read(const std::vector<asio::mutable_buffer>& buffers, Completion done) {
  if (layers_->secure) return layers_->secure->async_read_some(buffers, std::move(done));
  layers_->plain.async_read_some(buffers, std::move(done));
}

void Transport::Write(const std::vector<asio::const_buffer>& buffers, Completion done) {
  if (layers_->secure) return layers_->secure->async_write_some(buffers, std::move(done));
  layers_->plain.async_write_some(buffers, std::move(done));
}

}  // namespace nes
