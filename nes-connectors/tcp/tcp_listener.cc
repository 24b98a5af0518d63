#include <array>

#include "absl/strings/str_cat.h"
#include "boost/asio/use_awaitable.hpp"

#include "nes-connectors/network/listener.h"
#include "nes-connectors/text/delimiters.h"
#include "nes-runtime/input/format/input_format.h"
#include "nes-runtime/message.h"

namespace nes {
namespace {

namespace asio = boost::asio;

// Takes the whole lines off `bytes`, and returns a message for each.
std::string TakeLines(char terminator, std::string& bytes) {
  std::string messages;
  size_t begin = 0;
  for (size_t end = 0; (end = bytes.find(terminator, begin)) != std::string::npos; begin = end + 1)
    AppendMessage(absl::string_view(bytes).substr(begin, end + 1 - begin), {}, messages);
  bytes.erase(0, begin);
  return messages;
}

// The buffer is needed only for a moment, so that a silent client costs little. Returns whether the
// client may send more.
bool ReadWaiting(asio::ip::tcp::socket& socket, std::string& bytes) {
  std::array<char, size_t{64} << 10> buffer;
  boost::system::error_code error;
  bytes.append(buffer.data(), socket.read_some(asio::buffer(buffer), error));
  if (error && error != asio::error::would_block && error != asio::error::eof)
    throw boost::system::system_error(error);
  return error != asio::error::eof;
}

asio::awaitable<void> ReceiveLines(char terminator, Caller* caller, Inbox* inbox) {
  std::string bytes;
  caller->socket().non_blocking(true);
  while (co_await caller->AwaitRoom(inbox)) {
    co_await caller->socket().async_wait(asio::ip::tcp::socket::wait_read, asio::use_awaitable);
    const size_t searched = bytes.size();
    const bool is_open = ReadWaiting(caller->socket(), bytes);
    const bool has_line = bytes.find(terminator, searched) != std::string::npos;
    // One that is too long is passed on all the same, so that it is counted as bad.
    const bool is_over = !is_open || (!has_line && bytes.size() > kLongestRecord);
    if (!has_line && !is_over) continue;
    if (is_over && !bytes.empty() && bytes.back() != terminator) bytes += terminator;
    if (std::string messages = TakeLines(terminator, bytes); !messages.empty())
      inbox->Put({.bytes = std::move(messages)});
    if (is_over) break;
  }
}

absl::StatusOr<std::unique_ptr<Source>> Open(const Options& options,
                                             const ConnectorContext& context) {
  if (options.Has("one_per_line") && !options.GetBoolean("one_per_line"))
    return InvalidInput(
        "A TCPListener needs each record on one line. Have the clients send them so.");
  return Listen("tcp", options, std::bind_front(ReceiveLines, TerminatorOf(options).back()),
                context);
}

const SourceRegistration kTcpListener(
    {
        .name = "TCPListener",
        .summary = "Takes lines from any number of clients. One that sends a line of more than 16 "
                   "MiB is cut off.",
        .options = ListenerOptions(),
        .is_always_live = true,
        .framing = Framing::kMessages,
    },
    Open);

}  // namespace
}  // namespace nes
