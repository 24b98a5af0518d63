#include "nes-connectors/http/http_client.h"

#include <array>
#include <optional>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "boost/asio/co_spawn.hpp"
#include "boost/asio/detached.hpp"
#include "boost/asio/ssl.hpp"
#include "boost/asio/strand.hpp"
#include "boost/asio/use_awaitable.hpp"
#include "boost/beast/core.hpp"
#include "boost/beast/http.hpp"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-common/version.h"
#include "nes-connectors/live/polled_input.h"
#include "nes-connectors/network/secret.h"
#include "nes-connectors/network/server_uri.h"
#include "nes-connectors/network/tls_files.h"

namespace nes {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using Request = http::request<http::string_body>;
using Response = http::response<http::string_body>;
using OnResponse = std::function<void(absl::StatusOr<Response>)>;

constexpr auto kSchemes = std::to_array<Scheme>({{"http", 80}, {"https", 443, true}});

absl::Status Authorize(const Options& options, const FileRoot& files, Request& request) {
  NES_ASSIGN_OR_RETURN(const std::optional<std::string> token, ReadSecret(options, "token", files));
  NES_ASSIGN_OR_RETURN(const std::optional<std::string> password,
                       ReadSecret(options, "password", files));
  if (options.Has("username") != password.has_value() || (token && password))
    return InvalidInput("Give either a token, or a `username` and a password.");
  if (token && !std::ranges::all_of(*token, absl::ascii_isprint))
    return InvalidInput("The token has characters that a header cannot. Check it.");
  if (token) request.set(http::field::authorization, "Bearer " + *token);
  if (password) {
    request.set(
        http::field::authorization,
        "Basic " + absl::Base64Escape(absl::StrCat(options.GetText("username"), ":", *password)));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<asio::ssl::context>> MakeTlsContext(const TlsFiles& files) {
  try {
    auto context = std::make_unique<asio::ssl::context>(asio::ssl::context::tls_client);
    SSL_CTX_set_min_proto_version(context->native_handle(), TLS1_2_VERSION);
    context->set_verify_mode(asio::ssl::verify_peer);
    context->set_password_callback([](size_t /*size*/, auto /*purpose*/) { return ""; });
    if (files.authorities.empty()) context->set_default_verify_paths();
    if (!files.authorities.empty()) context->load_verify_file(files.authorities);
    if (files.certificate.empty()) return context;
    context->use_certificate_chain_file(files.certificate);
    context->use_private_key_file(files.key, asio::ssl::context::pem);
    return context;
  } catch (const boost::system::system_error& error) {
    return InvalidInput("Cannot use the files for TLS: %s. Check that they are PEM.",
                        error.code().message());
  }
}

std::string Explain(const Response& refusal) {
  if (refusal.count(http::field::location) == 0)
    return refusal.body().empty() ? "" : ": " + Excerpt(refusal.body());
  const std::string location(refusal[http::field::location]);
  return ". Give the address that it leads to, " + Excerpt(location.substr(0, location.find('?')));
}

std::string CannotUse(const ServerUri& uri) {
  return absl::StrCat("cannot use ", uri.ToString(), ": ");
}

absl::StatusOr<std::string> Judge(const ServerUri& uri, absl::StatusOr<Response> response) {
  NES_RETURN_IF_ERROR(response.status());
  const http::status_class kind = http::to_status_class(response->result_int());
  if (kind == http::status_class::successful) return std::move(response->body());
  const bool may_pass = kind == http::status_class::server_error ||
                        response->result() == http::status::request_timeout ||
                        response->result() == http::status::too_many_requests;
  return absl::Status(
      may_pass ? absl::StatusCode::kUnavailable : absl::StatusCode::kInvalidArgument,
      absl::StrCat(CannotUse(uri), "It answers ", response->result_int(), " ",
                   std::string(http::obsolete_reason(response->result())), Explain(*response)));
}

// Runs on one strand, and lives as long as its request.
class Session {
 public:
  Session(Options options, ServerUri uri, std::unique_ptr<asio::ssl::context> tls,
          const ConnectorContext& context)
      : options_(std::move(options)),
        uri_(std::move(uri)),
        files_(context.files),
        tls_(std::move(tls)),
        resolver_(asio::make_strand(context.io.context())) {}

  const ServerUri& uri() const { return uri_; }
  asio::any_io_executor strand() { return resolver_.get_executor(); }

  static asio::awaitable<void> Send(std::shared_ptr<Session> self, Request request,
                                    OnResponse on_response) {
    // A server may close a connection that has been idle, just as it is used again.
    const bool is_reused = self->socket_.has_value();
    absl::StatusOr<Response> response = co_await self->Attempt(&request);
    if (is_reused && absl::IsUnavailable(response.status()))
      response = co_await self->Attempt(&request);
    if (!response.ok()) {
      response = absl::Status(
          response.status().code(),
          absl::StrCat(CannotUse(self->uri_), absl::StripSuffix(response.status().message(), ".")));
    }
    on_response(std::move(response));
  }

  void Cancel() {
    is_cancelled_ = true;
    resolver_.cancel();
    if (socket_) socket_->close();
  }

 private:
  asio::awaitable<absl::StatusOr<Response>> Attempt(Request* request) {
    if (absl::Status authorized = Authorize(options_, files_, *request); !authorized.ok())
      co_return authorized;
    absl::StatusOr<Response> response;
    try {
      if (!socket_) co_await Connect();
      socket_->expires_after(timeout());
      response =
          secure_ ? co_await Exchange(&*secure_, request) : co_await Exchange(&*socket_, request);
    } catch (const boost::system::system_error& error) {
      const bool is_untrusted =
          secure_ && SSL_get_verify_result(secure_->native_handle()) != X509_V_OK;
      response = is_untrusted ? InvalidInput(
                                    "Its certificate cannot be verified. Check `ca_file`, and that "
                                    "it names this host")
                              : absl::UnavailableError(error.code().message());
    }
    if (!response.ok() || !response->keep_alive()) {
      secure_.reset();
      socket_.reset();
    }
    co_return response;
  }

  asio::awaitable<void> Connect() {
    const auto addresses =
        co_await resolver_.async_resolve(uri_.host, absl::StrCat(uri_.port), asio::use_awaitable);
    if (is_cancelled_) throw boost::system::system_error(asio::error::operation_aborted);
    socket_.emplace(strand()).expires_after(timeout());
    co_await socket_->async_connect(addresses, asio::use_awaitable);
    socket_->socket().set_option(asio::ip::tcp::no_delay(true));
    if (tls_ == nullptr) co_return;
    secure_.emplace(*socket_, *tls_);
    X509_VERIFY_PARAM* const expected = SSL_get0_param(secure_->native_handle());
    if (X509_VERIFY_PARAM_set1_ip_asc(expected, uri_.host.c_str()) == 0) {
      X509_VERIFY_PARAM_set1_host(expected, uri_.host.data(), uri_.host.size());
      SSL_set_tlsext_host_name(secure_->native_handle(), uri_.host.c_str());
    }
    co_await secure_->async_handshake(asio::ssl::stream_base::client, asio::use_awaitable);
  }

  template <typename Stream>
  static asio::awaitable<Response> Exchange(Stream* stream, const Request* request) {
    co_await http::async_write(*stream, *request, asio::use_awaitable);
    boost::beast::flat_buffer buffer;
    while (true) {
      http::response_parser<http::string_body> parser;
      parser.body_limit(kLargestSample);
      co_await http::async_read_header(*stream, buffer, parser, asio::use_awaitable);
      if (!parser.is_done())
        co_await http::async_read(*stream, buffer, parser, asio::use_awaitable);
      if (http::to_status_class(parser.get().result_int()) != http::status_class::informational)
        co_return parser.release();
    }
  }

  std::chrono::nanoseconds timeout() const {
    return absl::ToChronoNanoseconds(std::min(options_.GetDuration("timeout"), absl::Hours(24)));
  }

  const Options options_;
  const ServerUri uri_;
  const FileRoot files_;
  const std::unique_ptr<asio::ssl::context> tls_;  // Null for plain HTTP.
  asio::ip::tcp::resolver resolver_;
  std::optional<boost::beast::tcp_stream> socket_;
  std::optional<asio::ssl::stream<boost::beast::tcp_stream&>> secure_;
  bool is_cancelled_ = false;
};

class BeastClient final : public HttpClient {
 public:
  explicit BeastClient(std::shared_ptr<Session> session) : session_(std::move(session)) {}
  ~BeastClient() override {
    asio::post(session_->strand(), std::bind_front(&Session::Cancel, session_));
  }

  std::string address() const override { return session_->uri().ToString(); }

  void Get(OnAnswer on_answer) override { Send({.method = "GET"}, Judging(std::move(on_answer))); }

  void Post(std::string content_type, std::string body, OnAnswer on_answer) override {
    Send({.method = "POST", .content_type = std::move(content_type), .body = std::move(body)},
         Judging(std::move(on_answer)));
  }

  void Ask(Question question, std::function<void(absl::StatusOr<Reply>)> on_reply) override {
    Send(std::move(question), [on_reply = std::move(on_reply)](absl::StatusOr<Response> response) {
      if (!response.ok()) return on_reply(response.status());
      on_reply(Reply{response->result_int(), std::move(response->body())});
    });
  }

 private:
  OnResponse Judging(OnAnswer on_answer) const {
    return [uri = session_->uri(),
            on_answer = std::move(on_answer)](absl::StatusOr<Response> response) {
      on_answer(Judge(uri, std::move(response)));
    };
  }

  void Send(Question question, OnResponse on_response) {
    const ServerUri& uri = session_->uri();
    const std::string authority = uri.Authority();
    const std::string path = question.path.empty()
                                 ? uri.path
                                 : absl::StrCat(absl::StripSuffix(uri.path, "/"), question.path);
    Request request;
    request.method_string(question.method);
    request.target(absl::StartsWith(path, "/") ? path : "/" + path);
    if (!question.content_type.empty())
      request.set(http::field::content_type, question.content_type);
    request.body() = std::move(question.body);
    request.set(http::field::host, std::string(absl::StripSuffix(
                                       authority, absl::StrCat(":", uri.scheme.usual_port))));
    request.set(http::field::user_agent, "NebulaStream/" NES_VERSION);
    request.prepare_payload();
    asio::co_spawn(session_->strand(),
                   Session::Send(session_, std::move(request), std::move(on_response)),
                   asio::detached);
  }

  const std::shared_ptr<Session> session_;
};

// What follows a # is for a browser, from which addresses are often copied.
absl::StatusOr<ServerUri> ParseUrl(absl::string_view text) {
  return ServerUri::Parse(text.substr(0, text.find('#')), kSchemes);
}

}  // namespace

std::vector<OptionDeclaration> HttpClient::Declare() {
  return JoinOptions(
      {{{.name = "url",
         .required = true,
         .summary = "`http://host:port/path`, or `https://`. Redirects are not followed.",
         .check =
             [](absl::string_view text) {
               return ParseUrl(text).status();
             }},
        {.name = "timeout",
         .kind = OptionKind::kDuration,
         .default_value = "30 SEC",
         .summary = "For connecting, and for each request."},
        {.name = "username",
         .summary = "For basic authentication. A token goes as `Authorization: Bearer`."}},
       SecretOptions("password"),
       SecretOptions("token"),
       TlsFiles::Declare()});
}

absl::StatusOr<std::unique_ptr<HttpClient>> HttpClient::Open(const Options& options,
                                                             const ConnectorContext& context) {
  Request trial;
  NES_RETURN_IF_ERROR(Authorize(options, context.files, trial));
  NES_ASSIGN_OR_RETURN(ServerUri uri, ParseUrl(options.GetText("url")));
  NES_ASSIGN_OR_RETURN(const TlsFiles files,
                       TlsFiles::Find(options, uri.scheme.uses_tls, context.files));
  std::unique_ptr<asio::ssl::context> tls;
  if (uri.scheme.uses_tls) {
    NES_ASSIGN_OR_RETURN(tls, MakeTlsContext(files));
  }
  return std::make_unique<BeastClient>(
      std::make_shared<Session>(options, std::move(uri), std::move(tls), context));
}

}  // namespace nes
