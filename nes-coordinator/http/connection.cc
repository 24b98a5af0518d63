#include "nes-coordinator/http/connection.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "boost/asio/write.hpp"
#include "boost/beast/core/flat_buffer.hpp"
#include "boost/beast/http.hpp"

#include "nes-common/status.h"
#include "nes-coordinator/http/limits.h"
#include "nes-coordinator/http/web_socket.h"

namespace nes {
namespace {

namespace http = boost::beast::http;
using Clock = std::chrono::steady_clock;
using Completion = Transport::Completion;

bool WriteText(Transport& transport, absl::string_view text) {
  return !transport.Await(kTransferTime, [&](Completion done) {
    boost::asio::async_write(transport, boost::asio::buffer(text.data(), text.size()),
                             std::move(done));
  });
}

// The body ends with the connection.
class ServerSentEvents final : public EventStream {
 public:
  explicit ServerSentEvents(Transport& transport) : transport_(transport) {}

  bool Send(const std::string& text) override {
    return Write(absl::StrCat("data: ", text, "\n\n"));
  }

  bool HasLeft() override {
    return transport_.HasLeft() || (Clock::now() > last_write_ + kHeartbeat && !Write(":\n\n"));
  }

 private:
  bool Write(absl::string_view text) {
    last_write_ = Clock::now();
    return WriteText(transport_, text);
  }

  Transport& transport_;
  Clock::time_point last_write_ = Clock::now();
};

class BeastExchange final : public HttpExchange {
 public:
  BeastExchange(Transport& transport, boost::beast::flat_buffer& buffer)
      : transport_(transport), buffer_(buffer) {
    parser_.header_limit(kLargestRequestHead);
    parser_.body_limit(kLargestRequestBody);
  }

  // False if there is nothing to handle.
  bool ReadHead() {
    const Transport::Error error = transport_.Await(kHeadTime, [&](Completion done) {
      http::async_read_header(transport_, buffer_, parser_, std::move(done));
    });
    if (error) {
      Refuse(error);
      return false;
    }
    const auto& head = parser_.get();
    request_.method = is_head() ? "GET" : std::string(head.method_string());
    for (const auto& field : head) {
      std::string& value =
          request_.headers[absl::AsciiStrToLower(std::string(field.name_string()))];
      absl::StrAppend(&value, value.empty() ? "" : ", ", std::string(field.value()));
    }
    const absl::Status target = request_.ReadTarget(std::string(head.target()));
    if (!target.ok()) Respond(HttpResponse::Error(target));
    return target.ok();
  }

  bool may_go_on() const { return may_go_on_; }

  const HttpRequest& request() const override { return request_; }

  std::optional<std::string> ReadBody() override {
    if (parser_.is_done()) return "";
    if (absl::EqualsIgnoreCase(request_.Header("expect"), "100-continue"))
      WriteText(transport_, "HTTP/1.1 100 Continue\r\n\r\n");
    const Transport::Error error = transport_.Await(kTransferTime, [&](Completion done) {
      http::async_read(transport_, buffer_, parser_, std::move(done));
    });
    if (!error) return std::move(parser_.get().body());
    Refuse(error);
    return std::nullopt;
  }

  bool HasLeft() override { return transport_.HasLeft(); }

  void AddHeader(const std::string& name, const std::string& value) override {
    response_.set(name, value);
  }

  void Respond(HttpResponse response) override {
    response_.result(response.status);
    if (!response.content_type.empty())
      response_.set(http::field::content_type, response.content_type);
    response_.body() = std::move(response.body);
    response_.prepare_payload();
    if (is_head()) response_.body().clear();
    response_.keep_alive(parser_.is_done() && parser_.keep_alive());
    may_go_on_ = WriteResponse() && response_.keep_alive();
  }

  std::unique_ptr<EventStream> OpenEventStream() override {
    if (absl::StrContains(absl::AsciiStrToLower(request_.Header("upgrade")), "websocket"))
      return AcceptWebSocket(transport_, parser_.get());
    response_.set(http::field::content_type, "text/event-stream");
    response_.set("X-Accel-Buffering", "no");  // For nginx.
    response_.keep_alive(false);
    if (!WriteResponse() || is_head()) return nullptr;
    return std::make_unique<ServerSentEvents>(transport_);
  }

 private:
  bool is_head() const {
    return parser_.is_header_done() && parser_.get().method() == http::verb::head;
  }

  bool WriteResponse() {
    return !transport_.Await(kTransferTime, [&](Completion done) {
      http::async_write(transport_, response_, std::move(done));
    });
  }

  void Refuse(Transport::Error error) {
    const bool is_parsing_error =
        error.category() == make_error_code(http::error::bad_method).category();
    if (!is_parsing_error || error == http::error::end_of_stream) return;
    if (error == http::error::header_limit) {
      Respond(HttpResponse::Error(
          InvalidInput("The URL and the headers may take %d KiB.", kLargestRequestHead >> 10),
          431));
    } else if (error == http::error::body_limit || error == http::error::buffer_overflow) {
      Respond(HttpResponse::Error(
          InvalidInput("A body may take %d MiB. Split the script.", kLargestRequestBody >> 20),
          413));
    } else {
      Respond(HttpResponse::Error(
          InvalidInput("This is no request in HTTP/1.1: %s.", error.message())));
    }
    may_go_on_ = false;
  }

  Transport& transport_;
  boost::beast::flat_buffer& buffer_;
  http::request_parser<http::string_body> parser_;
  HttpRequest request_;
  http::response<http::string_body> response_;
  bool may_go_on_ = false;
};

// Bounds what the parser leaves unread, such as a chunk's endless extension.
boost::beast::flat_buffer MakeBuffer() {
  return boost::beast::flat_buffer(8 * kLargestRequestHead);
}

}  // namespace

void ServeRequests(Transport& transport, const HttpHandler& handler) {
  boost::beast::flat_buffer buffer = MakeBuffer();
  for (bool may_go_on = true; may_go_on;) {
    BeastExchange exchange(transport, buffer);
    if (exchange.ReadHead()) handler(exchange);
    may_go_on = exchange.may_go_on();
  }
  transport.Finish();
}

void RefuseRequests(Transport& transport, const HttpResponse& response) {
  boost::beast::flat_buffer buffer = MakeBuffer();
  BeastExchange(transport, buffer).Respond(response);
  transport.Finish();
}

}  // namespace nes
