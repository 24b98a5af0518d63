#include <openssl/crypto.h>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "boost/asio/redirect_error.hpp"
#include "boost/asio/use_awaitable.hpp"
#include "boost/beast/core/flat_buffer.hpp"
#include "boost/beast/http.hpp"

#include "nes-common/status.h"
#include "nes-connectors/network/listener.h"
#include "nes-connectors/network/secret.h"

namespace nes {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using Parser = http::request_parser<http::string_body>;

constexpr size_t kLargestBody = size_t{4} << 20;

struct Rules {
  std::string path;
  std::string authorization;  // Empty if anyone may post.
};

struct Answer {
  http::status status = http::status::no_content;
  std::string text;
};

std::optional<Answer> FindObjection(const Rules& rules, const Parser::value_type& request) {
  const std::string given(request[http::field::authorization]);
  const std::string& wanted = rules.authorization;
  if (!wanted.empty() && (given.size() != wanted.size() ||
                          CRYPTO_memcmp(given.data(), wanted.data(), given.size()) != 0))
    return Answer{http::status::unauthorized, "Send the token as Authorization: Bearer TOKEN."};
  if (request.target().substr(0, request.target().find('?')) != rules.path)
    return Answer{http::status::not_found, "This source takes rows at " + rules.path};
  if (request.method() != http::verb::post)
    return Answer{http::status::method_not_allowed, "Use POST."};
  if (const std::string encoding(request[http::field::content_encoding]);
      !encoding.empty() && encoding != "identity")
    return Answer{http::status::unsupported_media_type, "Send the rows without Content-Encoding."};
  return std::nullopt;
}

Answer DescribeFault(boost::system::error_code error) {
  if (error == http::error::body_limit)
    return {http::status::payload_too_large,
            absl::StrCat("Send at most ", kLargestBody >> 20, " MiB at once.")};
  return {http::status::bad_request, error.message()};
}

// Nothing if the client has left.
asio::awaitable<std::optional<Answer>> TakeRequest(const Rules* rules, Caller* caller, Inbox* inbox,
                                                   boost::beast::flat_buffer* buffer,
                                                   Parser* parser) {
  const Answer has_ended{http::status::service_unavailable, "The query has ended."};
  boost::system::error_code error;
  auto noting_error = asio::redirect_error(asio::use_awaitable, error);
  parser->body_limit(kLargestBody);
  co_await http::async_read_header(caller->socket(), *buffer, *parser, noting_error);
  if (error == http::error::end_of_stream || caller->is_dismissed()) co_return std::nullopt;
  if (error) co_return DescribeFault(error);
  if (std::optional<Answer> objection = FindObjection(*rules, parser->get())) co_return objection;
  if (!co_await caller->AwaitRoom(inbox)) co_return has_ended;

  if (boost::beast::iequals(parser->get()[http::field::expect], "100-continue")) {
    const http::response<http::empty_body> go_on(http::status::continue_, parser->get().version());
    co_await http::async_write(caller->socket(), go_on, asio::use_awaitable);
  }
  co_await http::async_read(caller->socket(), *buffer, *parser, noting_error);
  if (error) co_return DescribeFault(error);
  if (parser->get().body().empty()) co_return Answer();
  inbox->Put({.bytes = std::move(parser->get().body()),
              .is_document = true,
              .receipt = caller->MakeSignal()});
  co_return co_await caller->AwaitSignal() ? Answer() : has_ended;
}

// Closing with a body unread would reset the connection, and the client might never see the answer.
asio::awaitable<void> Linger(Caller* caller) {
  caller->socket().shutdown(asio::ip::tcp::socket::shutdown_send);
  std::string ignored(size_t{16} << 10, '\0');
  for (size_t total = 0; total < 4 * kLargestBody && !caller->is_dismissed();)
    total += co_await caller->socket().async_read_some(asio::buffer(ignored), asio::use_awaitable);
}

asio::awaitable<void> ServeRequests(Rules rules, Caller* caller, Inbox* inbox) {
  boost::beast::flat_buffer buffer;
  for (bool goes_on = true; goes_on && !caller->is_dismissed();) {
    Parser parser;
    const std::optional<Answer> answer =
        co_await TakeRequest(&rules, caller, inbox, &buffer, &parser);
    if (!answer) co_return;
    goes_on = answer->status == http::status::no_content && parser.keep_alive();
    http::response<http::string_body> response(answer->status, parser.get().version());
    if (!answer->text.empty()) {
      response.set(http::field::content_type, "text/plain");
      response.body() = answer->text + "\n";
    }
    if (answer->status == http::status::unauthorized)
      response.set(http::field::www_authenticate, "Bearer");
    if (answer->status == http::status::method_not_allowed)
      response.set(http::field::allow, "POST");
    response.keep_alive(goes_on);
    response.prepare_payload();
    co_await http::async_write(caller->socket(), response, asio::use_awaitable);
  }
  co_await Linger(caller);
}

absl::StatusOr<std::unique_ptr<Source>> Open(const Options& options,
                                             const ConnectorContext& context) {
  NES_ASSIGN_OR_RETURN(const std::optional<std::string> token,
                       ReadSecret(options, "token", context.files));
  if (token && token->empty())
    return InvalidInput("The token is empty. Give it a value, or leave it out.");
  Rules rules{.path = options.GetText("path"), .authorization = token ? "Bearer " + *token : ""};
  return Listen("http", options, std::bind_front(ServeRequests, std::move(rules)), context);
}

absl::Status CheckPath(absl::string_view path) {
  if (absl::StartsWith(path, "/") && !absl::StrContains(path, '?')) return absl::OkStatus();
  return InvalidInput("`path` begins with a slash and has no query, as in '/readings'.");
}

const SourceRegistration kHttpListener(
    {
        .name = "HTTPListener",
        .summary = "Reads the body of each POST like a file, up to 4 MiB, and answers 204 once "
                   "that is safe. With a "
                   "token, clients must send it as `Authorization: Bearer`.",
        .options = JoinOptions({ListenerOptions(),
                                {{.name = "path",
                                  .default_value = "/",
                                  .summary = "Where to post.",
                                  .check = CheckPath}},
                                SecretOptions("token")}),
        .is_always_live = true,
        .framing = Framing::kDocuments,
    },
    Open);

}  // namespace
}  // namespace nes
