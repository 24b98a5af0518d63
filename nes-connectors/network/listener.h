// What the sources share that wait for clients. Each runs on one strand of the I/O pool.
#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "boost/asio/awaitable.hpp"
#include "boost/asio/ip/tcp.hpp"
#include "boost/asio/steady_timer.hpp"

#include "nes-connectors/live/inbox.h"

namespace nes {

// One connection to a listener.
class Caller : public std::enable_shared_from_this<Caller> {
 public:
  explicit Caller(boost::asio::ip::tcp::socket socket) : socket_(std::move(socket)) {}

  boost::asio::ip::tcp::socket& socket() { return socket_; }

  // The source has ended. Reading then finds the end of the stream, but an answer can be written.
  bool is_dismissed() const { return is_dismissed_; }
  void Dismiss();

  // Any thread may call the result, at any time.
  std::function<void()> MakeSignal();

  // Returns whether the latest signal has come, rather than the dismissal.
  boost::asio::awaitable<bool> AwaitSignal();

  boost::asio::awaitable<bool> AwaitRoom(Inbox* inbox);

 private:
  boost::asio::ip::tcp::socket socket_;
  boost::asio::steady_timer waiting_{socket_.get_executor(),
                                     std::chrono::steady_clock::time_point::max()};
  bool is_signalled_ = false;
  bool is_dismissed_ = false;
};

// Serves one connection, which is closed afterwards. It may throw Asio's errors.
using Reception = std::function<boost::asio::awaitable<void>(Caller* caller, Inbox* inbox)>;

std::vector<OptionDeclaration> ListenerOptions();

// Takes the port at once, so that one in use is reported before the query starts.
absl::StatusOr<std::unique_ptr<Source>> Listen(const std::string& scheme, const Options& options,
                                               Reception reception,
                                               const ConnectorContext& context);

}  // namespace nes
