#include <algorithm>
#include <deque>

#include "absl/strings/str_cat.h"

#include "nes-common/ids.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-connectors/mqtt/mqtt_client.h"
#include "nes-connectors/mqtt/topic.h"
#include "nes-runtime/message.h"
#include "nes-runtime/output/sink.h"

namespace nes {
namespace {

// The library looks through all that it has for each acknowledgement.
constexpr size_t kMostUnderWay = 128;

// Keeps each message until the broker has it, and sends it again on the next connection if need be.
class Publisher final : public MqttClient {
 public:
  Publisher(Broker broker, const ConnectorContext& context)
      : MqttClient(std::move(broker), context.io), show_(context.show) {}

  // Before Start. One that has worked before a restart does not give up.
  void NoteResumed() { has_connected_ = true; }

  // Waits until the messages from before are all on their way.
  absl::Status Add(absl::string_view messages, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    NES_RETURN_IF_ERROR(
        WaitUntil([&] { return waiting_.empty() || !status_.ok(); }, changed_, lock, stop));
    while (!messages.empty()) {
      const Message message = TakeMessage(messages);
      waiting_.push_back({std::string(message.attributes.at(0)), std::string(message.payload)});
    }
    Later([] {})();
    return status_;
  }

  absl::Status AwaitAll(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    const auto is_over = [&] {
      return (waiting_.empty() && under_way_.empty()) || !status_.ok();
    };
    NES_RETURN_IF_ERROR(WaitUntil(is_over, changed_, lock, stop));
    return status_;
  }

 private:
  struct Outgoing {
    std::string topic;
    std::string payload;
    int id = 0;
  };

  void OnConnected(bool /*has_session*/) override {
    has_connected_ = true;
    show_({.description = "connected to " + broker().uri.ToString()});
  }

  void OnFailure(const std::string& description, bool is_refusal) override {
    show_(Connection::Failing(description));
    const std::scoped_lock lock(mutex_);
    for (; !under_way_.empty(); under_way_.pop_back())
      waiting_.push_front(std::move(under_way_.back()));
    if (is_refusal && !has_connected_) Fail(InvalidInput("The sink %s.", description));
  }

  void OnPublished(int message_id, int reason) override {
    const std::scoped_lock lock(mutex_);
    const auto sent = std::ranges::find(under_way_, message_id, &Outgoing::id);
    if (sent == under_way_.end()) return;
    if (reason >= MQTT_RC_UNSPECIFIED)
      Fail(*sent, Libmosquitto::Get().mosquitto_reason_string(reason));
    under_way_.erase(sent);
    if (under_way_.empty()) changed_.notify_all();
    // Without acknowledgements nothing else would make it go on.
    if (under_way_.empty() && !waiting_.empty()) Later([] {})();
  }

  void AfterReading() override {
    const Options& options = broker().options;
    const auto qos = static_cast<int>(options.GetInteger("qos"));
    const bool retains = options.GetBoolean("retain");
    const std::scoped_lock lock(mutex_);
    for (; is_connected() && status_.ok() && !waiting_.empty() && under_way_.size() < kMostUnderWay;
         waiting_.pop_front()) {
      Outgoing& next = under_way_.emplace_back(std::move(waiting_.front()));
      const int code = Libmosquitto::Get().mosquitto_publish(handle(), &next.id, next.topic.c_str(),
                                                             static_cast<int>(next.payload.size()),
                                                             next.payload.data(), qos, retains);
      if (code != MOSQ_ERR_SUCCESS && code != MOSQ_ERR_NO_CONN)
        Fail(next, DescribeMosquittoError(code));
    }
    if (waiting_.empty()) changed_.notify_all();
  }

  void Fail(const Outgoing& message, absl::string_view reason) {
    Fail(InvalidInput("%s does not take a message for the topic %s: %s.", broker().uri.ToString(),
                      Excerpt(message.topic), reason));
  }

  void Fail(const absl::Status& status) {
    status_.Update(status);
    changed_.notify_all();
  }

  const std::function<void(Connection)> show_;
  bool has_connected_ = false;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Outgoing> waiting_;
  std::deque<Outgoing> under_way_;
  absl::Status status_;
};

class MqttSink final : public Sink {
 public:
  explicit MqttSink(std::shared_ptr<Publisher> publisher) : publisher_(std::move(publisher)) {}
  ~MqttSink() override { publisher_->Stop(); }

  absl::Status Start(absl::string_view /*header*/, const std::stop_token& /*stop*/) override {
    publisher_->Start();
    return absl::OkStatus();
  }

  absl::Status Resume(absl::string_view header, const Place& /*place*/,
                      const std::stop_token& stop) override {
    publisher_->NoteResumed();
    return Start(header, stop);
  }

  absl::Status Write(absl::string_view bytes, const std::stop_token& stop) override {
    return publisher_->Add(bytes, stop);
  }

  absl::Status Flush(const std::stop_token& stop) override { return publisher_->AwaitAll(stop); }

 private:
  const std::shared_ptr<Publisher> publisher_;
};

absl::StatusOr<std::unique_ptr<Sink>> Open(const Options& options,
                                           const ConnectorContext& context) {
  NES_ASSIGN_OR_RETURN(Broker broker, Broker::Find(options, MakeUniqueNumber(), context.files));
  return std::make_unique<MqttSink>(std::make_shared<Publisher>(std::move(broker), context));
}

absl::StatusOr<std::unique_ptr<OutputFormat>> Adapt(std::unique_ptr<OutputFormat> format,
                                                    const Options& options, const Schema& schema) {
  NES_ASSIGN_OR_RETURN(AttributeWriter topic, WriteTopic(options.GetText("topic"), schema));
  return EncodeAsMessages(std::move(format), schema, {std::move(topic)});
}

const SinkRegistration kMqttSink(
    {
        .name = "MQTT",
        .summary = "Publishes a message for each row, and connects again whenever it has to.",
        .options = JoinOptions(
            {{{.name = "topic",
               .required = true,
               .summary = "Where to publish. `{name}` stands for the row's value in that column.",
               .check = CheckOutputTopic},
              {.name = "retain",
               .kind = OptionKind::kBoolean,
               .default_value = "false",
               .summary = "Have the broker keep each topic's last message."}},
             Broker::Declare()}),
    },
    Open, Adapt);

}  // namespace
}  // namespace nes
