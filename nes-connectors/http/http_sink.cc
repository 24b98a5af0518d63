#include <optional>

#include "absl/strings/str_cat.h"

#include "nes-common/program/doorbell.h"
#include "nes-common/status.h"
#include "nes-connectors/http/http_client.h"
#include "nes-connectors/live/waiting.h"
#include "nes-connectors/messages/message_encoder.h"
#include "nes-runtime/message.h"
#include "nes-runtime/output/sink.h"

namespace nes {
namespace {

std::string ContentTypeOf(const Options& options) {
  if (options.GetText("format") == "CSV") return "text/csv";
  if (options.GetText("format") != "JSON") return "application/octet-stream";
  return options.GetBoolean("batch") ? "application/x-ndjson" : "application/json";
}

class HttpSink final : public Sink {
 public:
  HttpSink(std::unique_ptr<HttpClient> client, const Options& options,
           const ConnectorContext& context)
      : client_(std::move(client)),
        content_type_(ContentTypeOf(options)),
        batches_(options.GetBoolean("batch")),
        show_(context.show) {}

  absl::Status Start(absl::string_view header, const std::stop_token& /*stop*/) override {
    header_ = std::string(header);
    show_({.description = "posting to " + client_->address()});
    return absl::OkStatus();
  }

  absl::Status Resume(absl::string_view header, const Place& /*place*/,
                      const std::stop_token& stop) override {
    return Start(header, stop);
  }

  absl::Status Write(absl::string_view bytes, const std::stop_token& stop) override {
    if (batches_) return Deliver(absl::StrCat(header_, bytes), stop);
    while (!bytes.empty())
      NES_RETURN_IF_ERROR(Deliver(std::string(TakeMessage(bytes).payload), stop));
    return absl::OkStatus();
  }

 private:
  struct Answer {
    Doorbell arrived;
    absl::Status status;
  };

  absl::Status Deliver(const std::string& body, const std::stop_token& stop) {
    for (Backoff backoff;;) {
      absl::Status status = Post(body, stop);
      if (status.ok()) show_({.description = "posting to " + client_->address()});
      if (status.ok() || absl::IsCancelled(status)) return status;
      if (!absl::IsUnavailable(status)) return InvalidInput("The sink %s.", status.message());
      show_(Connection::Failing(std::string(status.message())));
      NES_RETURN_IF_ERROR(Pause(backoff.Next(), stop));
    }
  }

  absl::Status Post(const std::string& body, const std::stop_token& stop) {
    const auto answer = std::make_shared<Answer>();
    client_->Post(content_type_, body, [answer](const absl::StatusOr<std::string>& response) {
      answer->status = response.status();
      answer->arrived.Ring();
    });
    return answer->arrived.Await(stop) ? answer->status : Stopped();
  }

  const std::unique_ptr<HttpClient> client_;
  const std::string content_type_;
  const bool batches_;
  const std::function<void(Connection)> show_;
  std::string header_;
};

absl::StatusOr<std::unique_ptr<Sink>> Open(const Options& options,
                                           const ConnectorContext& context) {
  NES_ASSIGN_OR_RETURN(std::unique_ptr<HttpClient> client, HttpClient::Open(options, context));
  return std::make_unique<HttpSink>(std::move(client), options, context);
}

absl::StatusOr<std::unique_ptr<OutputFormat>> Adapt(std::unique_ptr<OutputFormat> format,
                                                    const Options& options, const Schema& schema) {
  if (options.GetBoolean("batch")) return format;
  return EncodeAsMessages(std::move(format), schema, {});
}

const SinkRegistration kHttpSink(
    {
        .name = "HTTP",
        .summary = "Posts each row to a webhook, in order. It tries again after no answer, 408, "
                   "429 or 5xx, and "
                   "any other refusal is an error.",
        .options = JoinOptions(
            {HttpClient::Declare(),
             {{.name = "batch",
               .kind = OptionKind::kBoolean,
               .default_value = "false",
               .summary =
                   "Post the rows that come together at once, after the format's header."}}}),
    },
    Open, Adapt);

}  // namespace
}  // namespace nes
