#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "boost/asio/buffer.hpp"
#include "boost/asio/io_context.hpp"
#include "boost/asio/post.hpp"
#include "boost/beast/core/role.hpp"

#include "nes-rpc/security/certificate.h"

namespace boost::asio::ssl {
class context;  // NOLINT(readability-identifier-naming): it is Asio's.
}  // namespace boost::asio::ssl

namespace nes {

using TlsContext = std::shared_ptr<boost::asio::ssl::context>;

absl::StatusOr<TlsContext> MakeTlsContext(const Identity& identity);

// An accepted connection, with or without TLS, as a stream for Beast. It has an event loop of its
// own, which only its one thread runs. Being one type, it halves what there is of Beast to compile.
class Transport {
 public:
  using Error = boost::system::error_code;
  using Completion = absl::AnyInvocable<void(Error, size_t)>;

  // Borrows `socket`.
  explicit Transport(int socket);
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  ~Transport();

  // InvalidArgument if the client speaks plain text, which it can then still be answered in.
  absl::Status StartTls(const TlsContext& tls);

  // Waits for the operation that `start` begins. After `limit`, cuts the connection.
  Error Await(std::chrono::seconds limit, absl::FunctionRef<void(Completion)> start);

  // Runs the handlers of operations that have completed in the background.
  void Poll();

  bool HasLeft() const;

  // Ends the sending, and reads on for a moment: unread bytes would reset the connection, and take
  // the response along.
  void Finish();

  // Fails all operations, and runs their handlers.
  void Cut();

  // The rest is what Beast asks of a stream.
  // NOLINTBEGIN(readability-identifier-naming)
  using executor_type = boost::asio::io_context::executor_type;

  executor_type get_executor() { return context_.get_executor(); }

  template <typename Buffers, typename Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    Read({boost::asio::buffer_sequence_begin(buffers), boost::asio::buffer_sequence_end(buffers)},
         std::forward<Handler>(handler));
  }

  template <typename Buffers, typename Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    Write({boost::asio::buffer_sequence_begin(buffers), boost::asio::buffer_sequence_end(buffers)},
          std::forward<Handler>(handler));
  }

  friend void beast_close_socket(Transport& transport) { transport.ShutDown(); }

  // Finish sees to it.
  template <typename Handler>
  friend void async_teardown(boost::beast::role_type /*role*/, Transport& transport,
                             Handler&& handler) {
    boost::asio::post(transport.context_,
                      [done = std::forward<Handler>(handler)]() mutable { done(Error()); });
  }
  // NOLINTEND(readability-identifier-naming)

 private:
  struct Layers;

  void Read(const std::vector<boost::asio::mutable_buffer>& buffers, Completion done);
  void Write(const std::vector<boost::asio::const_buffer>& buffers, Completion done);
  void ShutDown() const;

  const int socket_;
  boost::asio::io_context context_{1};
  std::unique_ptr<Layers> layers_;
};

}  // namespace nes
