#include "nes-coordinator/http/web_socket.h"

#include <tuple>

#include "boost/beast/core/flat_buffer.hpp"
#include "boost/beast/websocket.hpp"

#include "nes-coordinator/http/limits.h"

namespace nes {
namespace {

namespace beast = boost::beast;
using Clock = std::chrono::steady_clock;
using Completion = Transport::Completion;
using Upgrade = beast::http::request<beast::http::string_body>;

constexpr std::chrono::seconds kClosingTime(5);

absl::AnyInvocable<void(Transport::Error)> WithoutSize(Completion done) {
  return [done = std::move(done)](Transport::Error error) mutable {
    done(error, 0);
  };
}

class WebSocket final : public EventStream {
 public:
  explicit WebSocket(Transport& transport) : transport_(transport), stream_(transport) {
    stream_.read_message_max(kLargestWebSocketMessage);
    stream_.auto_fragment(false);
  }

  WebSocket(const WebSocket&) = delete;
  WebSocket& operator=(const WebSocket&) = delete;

  ~WebSocket() override {
    if (is_open_) {
      std::ignore = transport_.Await(kClosingTime, [&](Completion done) {
        stream_.async_close(beast::websocket::close_code::normal, WithoutSize(std::move(done)));
      });
    }
    transport_.Poll();
    if (is_reading_) transport_.Cut();
  }

  bool Accept(const Upgrade& upgrade) {
    is_open_ = !transport_.Await(kTransferTime, [&](Completion done) {
      stream_.async_accept(upgrade, WithoutSize(std::move(done)));
    });
    if (is_open_) ReadOn();
    return is_open_;
  }

  bool Send(const std::string& text) override {
    return Transmit(
        [&](Completion done) { stream_.async_write(boost::asio::buffer(text), std::move(done)); });
  }

  bool HasLeft() override {
    transport_.Poll();
    if (Clock::now() > last_write_ + kHeartbeat)
      Transmit([&](Completion done) { stream_.async_ping({}, WithoutSize(std::move(done))); });
    return !is_open_;
  }

 private:
  bool Transmit(absl::FunctionRef<void(Completion)> start) {
    if (is_open_ && transport_.Await(kTransferTime, start)) is_open_ = false;
    last_write_ = Clock::now();
    return is_open_;
  }

  // Beast answers pings and a close only while a read is under way.
  void ReadOn() {
    is_reading_ = true;
    stream_.async_read(received_, Completion([this](Transport::Error error, size_t /*bytes*/) {
                         received_.clear();
                         is_reading_ = false;
                         if (error) is_open_ = false;
                         if (is_open_) ReadOn();
                       }));
  }

  Transport& transport_;
  beast::websocket::stream<Transport&, /*deflateSupported=*/false> stream_;
  beast::flat_buffer received_;
  Clock::time_point last_write_ = Clock::now();
  bool is_open_ = false;
  bool is_reading_ = false;
};

}  // namespace

std::unique_ptr<EventStream> AcceptWebSocket(Transport& transport, const Upgrade& upgrade) {
  auto socket = std::make_unique<WebSocket>(transport);
  if (!socket->Accept(upgrade)) return nullptr;
  return socket;
}

}  // namespace nes
