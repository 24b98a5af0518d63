#include "nes-common/program/long_wait.h"
#include "nes-common/status.h"
#include "nes-connectors/kafka/kafka_client.h"
#include "nes-connectors/live/waiting.h"
#include "nes-connectors/messages/message_encoder.h"
#include "nes-runtime/message.h"
#include "nes-runtime/metronome.h"
#include "nes-runtime/output/sink.h"

namespace nes {
namespace {

constexpr int kRoundMilliseconds = 20;

class KafkaSink final : public Sink {
 public:
  KafkaSink(std::shared_ptr<KafkaClient> client, const ConnectorContext& context)
      : client_(std::move(client)), io_(context.io), show_(context.show) {}

  ~KafkaSink() override {
    library_.rd_kafka_purge(client_->handle(), RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
  }

  absl::Status Start(absl::string_view /*header*/, const std::stop_token& /*stop*/) override {
    looks_.emplace(io_, absl::Milliseconds(250), [client = client_, show = show_] {
      client->Poll();
      show(client->connection());
    });
    return absl::OkStatus();
  }

  absl::Status Write(absl::string_view bytes, const std::stop_token& stop) override {
    while (!bytes.empty()) NES_RETURN_IF_ERROR(Produce(TakeMessage(bytes), stop));
    return absl::OkStatus();
  }

  absl::Status Flush(const std::stop_token& stop) override {
    while (library_.rd_kafka_flush(client_->handle(), kRoundMilliseconds) !=
           RD_KAFKA_RESP_ERR_NO_ERROR)
      NES_RETURN_IF_ERROR(GoOnWaiting(stop));
    return client_->status();
  }

 private:
  absl::Status Produce(const Message& message, const std::stop_token& stop) {
    const absl::string_view key = message.attributes.empty() ? "" : message.attributes[0];
    std::string payload(message.payload);
    while (library_.rd_kafka_produce(
               client_->topic(), RD_KAFKA_PARTITION_UA, RD_KAFKA_MSG_F_COPY, payload.data(),
               payload.size(), key.empty() ? nullptr : key.data(), key.size(), nullptr) != 0) {
      const rd_kafka_resp_err_t error = library_.rd_kafka_last_error();
      if (error != RD_KAFKA_RESP_ERR__QUEUE_FULL)
        return InvalidInput("Kafka does not take a message: %s.", library_.rd_kafka_err2str(error));
      client_->Poll(kRoundMilliseconds);
      NES_RETURN_IF_ERROR(GoOnWaiting(stop));
    }
    return absl::OkStatus();
  }

  absl::Status GoOnWaiting(const std::stop_token& stop) const {
    AnnounceLongWait();
    return stop.stop_requested() ? Stopped() : client_->status();
  }

  const Librdkafka& library_ = Librdkafka::Get();
  const std::shared_ptr<KafkaClient> client_;
  IoPool& io_;
  const std::function<void(Connection)> show_;
  std::optional<Metronome> looks_;
};

absl::StatusOr<std::unique_ptr<Sink>> Open(const Options& options,
                                           const ConnectorContext& context) {
  NES_ASSIGN_OR_RETURN(KafkaClient::Settings settings,
                       KafkaClient::Configure(options, context.files));
  // A message is tried for ever, in order, and goes to the partition that Java's client would
  // choose.
  settings.insert({{"enable.idempotence", "true"},
                   {"message.timeout.ms", "0"},
                   {"partitioner", "murmur2_random"},
                   {"delivery.report.only.error", "true"},
                   {"queue.buffering.max.kbytes", "16384"}});
  NES_ASSIGN_OR_RETURN(std::shared_ptr<KafkaClient> client,
                       KafkaClient::Open(RD_KAFKA_PRODUCER, settings, options.GetText("topic")));
  return std::make_unique<KafkaSink>(std::move(client), context);
}

absl::StatusOr<std::unique_ptr<OutputFormat>> Adapt(std::unique_ptr<OutputFormat> format,
                                                    const Options& options, const Schema& schema) {
  std::vector<AttributeWriter> key;
  if (options.Has("key_column")) {
    NES_ASSIGN_OR_RETURN(const size_t column,
                         FindNamedColumn(options.GetText("key_column"), schema));
    key.push_back(WriteColumn(schema, column));
  }
  return EncodeAsMessages(std::move(format), schema, std::move(key));
}

const SinkRegistration kKafkaSink(
    {
        .name = "Kafka",
        .summary = "Produces a message for each row, and waits until all replicas have it.",
        .options = KafkaClient::Declare(),
    },
    Open, Adapt);

}  // namespace
}  // namespace nes
