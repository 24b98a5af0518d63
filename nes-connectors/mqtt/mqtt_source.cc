// libmosquitto acknowledges a message as it reads it, but sends that only when it is told to write.
// So after reading, the subscriber writes nothing until the messages are safe. If it dies before,
// the broker sends them again.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

#include "nes-common/status.h"
#include "nes-connectors/live/inbox.h"
#include "nes-connectors/mqtt/mqtt_client.h"
#include "nes-connectors/mqtt/topic.h"
#include "nes-runtime/message.h"

namespace nes {
namespace {

class Subscriber final : public MqttClient {
 public:
  Subscriber(Broker broker, const ConnectorContext& context)
      : MqttClient(std::move(broker), context.io),
        pattern_(TopicPattern::Parse(options().GetText("topic")).value()),
        has_topic_column_(options().Has("topic_column")),
        block_size_(context.block_size),
        io_(context.io),
        lease_(context.lease) {}

  void Begin(std::shared_ptr<Inbox> inbox, const Place& place, const std::stop_token& stop) {
    inbox_ = std::move(inbox);
    has_subscribed_ = !place.empty();
    Later([this] {
      inbox_->Show({.is_up = false, .description = "connecting to " + broker().uri.ToString()});
    })();
    Start();
    on_stop_.emplace(stop, [weak = weak_from_this()] {
      if (const std::shared_ptr<MqttClient> self = weak.lock()) self->Stop();
    });
  }

 private:
  const Options& options() const { return broker().options; }

  // It subscribes even with a session, which a crash may have left without the subscription.
  void OnConnected(bool has_session) override {
    takes_retained_ = options().GetBoolean("retained") && !(has_session && has_subscribed_);
    // A session under the user's own id is theirs to take up again.
    if (!options().Has("client_id"))
      lease_->AtEnd(
          [&io = io_, known = broker()] { io.RunBlocking([known] { known.EndSession(); }); });
    Libmosquitto::Get().mosquitto_subscribe(handle(), nullptr, pattern_.filter.c_str(),
                                            static_cast<int>(options().GetInteger("qos")));
  }

  void OnSubscribed(int reason) override {
    if (reason >= MQTT_RC_UNSPECIFIED)
      return Refuse("It does not let this client subscribe to the topic");
    has_subscribed_ = true;
    Later([this] {
      inbox_->Put({.place = Place{.numbers = {1}}});
      if (is_connected())
        inbox_->Show({.description = absl::StrCat("subscribed at ", broker().uri.ToString(), " as ",
                                                  broker().client_id)});
    })();
  }

  void OnFailure(const std::string& description, bool is_refusal) override {
    lease_->AtEnd(nullptr);
    if (is_refusal && !has_subscribed_) return inbox_->End(InvalidInput("It %s.", description));
    inbox_->Show(Connection::Failing(description));
  }

  void OnMessage(const mosquitto_message& message) override {
    if (message.retain && !takes_retained_) return;
    owes_acknowledgement_ = owes_acknowledgement_ || message.qos > 0;
    attributes_.clear();
    if (!pattern_.levels.empty()) {
      size_t level = 0;
      for (const absl::string_view value : absl::StrSplit(message.topic, '/')) {
        if (std::ranges::binary_search(pattern_.levels, level++)) attributes_.push_back(value);
      }
      attributes_.resize(pattern_.levels.size());
    }
    if (has_topic_column_) attributes_.emplace_back(message.topic);
    AppendMessage(
        {static_cast<const char*>(message.payload), static_cast<size_t>(message.payloadlen)},
        attributes_, gathered_);
  }

  bool may_write() const override { return !awaits_receipt_; }

  bool wants_input() const override {
    return !awaits_receipt_ && !awaits_room_ && gathered_.size() < block_size_;
  }

  void AfterReading() override {
    if (gathered_.empty()) return;
    Delivery delivery{.bytes = std::exchange(gathered_, {})};
    awaits_receipt_ = std::exchange(owes_acknowledgement_, false) && lease_->outlasts_restarts();
    if (awaits_receipt_) delivery.receipt = Later([this] { Acknowledge(); });
    inbox_->Put(std::move(delivery));
    awaits_room_ = !inbox_->has_room();
    if (awaits_room_) inbox_->OnRoom(Later([this] { awaits_room_ = false; }));
  }

  // Before anything more is read, which would hold the acknowledgements back again.
  void Acknowledge() {
    awaits_receipt_ = false;
    Write();
  }

  const TopicPattern pattern_;
  const bool has_topic_column_;
  const size_t block_size_;
  IoPool& io_;
  const std::shared_ptr<Lease> lease_;
  std::shared_ptr<Inbox> inbox_;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;

  std::string gathered_;
  std::vector<absl::string_view> attributes_;
  bool has_subscribed_ = false;  // Ever, even before a restart.
  bool takes_retained_ = false;
  bool owes_acknowledgement_ = false;
  bool awaits_receipt_ = false;
  bool awaits_room_ = false;
};

absl::StatusOr<std::unique_ptr<Source>> Open(const Options& options,
                                             const ConnectorContext& context) {
  if (context.lease == nullptr) return InvalidInput("An MQTT source can only be read as a stream.");
  NES_ASSIGN_OR_RETURN(Broker broker, Broker::Find(options, context.lease->id(), context.files));
  const absl::Duration usual = absl::Hours(context.lease->outlasts_restarts() ? 7 * 24 : 1);
  const absl::Duration expiry =
      options.Has("session_expiry") ? options.GetDuration("session_expiry") : usual;
  broker.session_seconds = std::min<int64_t>(absl::ToInt64Seconds(expiry), UINT32_MAX);
  std::string name = absl::StrCat(broker.uri.ToString(), " ", options.GetText("topic"));
  return MakePushedSource(
      std::move(name),
      std::bind_front(&Subscriber::Begin, std::make_shared<Subscriber>(std::move(broker), context)),
      context);
}

std::vector<std::string> ListAttributeColumns(const Options& options) {
  std::vector<std::string> columns = TopicPattern::Parse(options.GetText("topic")).value().columns;
  if (options.Has("topic_column")) columns.push_back(options.GetText("topic_column"));
  return columns;
}

std::vector<OptionDeclaration> ListOptions() {
  return JoinOptions(
      {{{.name = "topic",
         .required = true,
         .summary = "What to subscribe to. A level `{name}` is like `+`, and fills that column.",
         .check =
             [](absl::string_view text) {
               return TopicPattern::Parse(text).status();
             }},
        {.name = "topic_column", .summary = "A column for each message's whole topic."},
        {.name = "retained",
         .kind = OptionKind::kBoolean,
         .default_value = "false",
         .summary = "Begin with the messages that the broker has retained."},
        {.name = kDeduplicateBy,
         .summary = "Columns, with commas, that no two messages have alike. One that repeats any "
                    "of the last 65,536 is left out."},
        {.name = "session_expiry",
         .kind = OptionKind::kDuration,
         .summary = "For how long an MQTT 5 broker keeps messages while the worker is away. "
                    "Default: 7 days with a data directory, else 1 hour."}},
       Broker::Declare()});
}

const SourceRegistration kMqttSource(
    {
        .name = "MQTT",
        .summary = "Subscribes to a topic, and connects again whenever it has to.",
        .options = ListOptions(),
        .is_always_live = true,
        .framing = Framing::kMessages,
        .attribute_columns = ListAttributeColumns,
    },
    Open);

}  // namespace
}  // namespace nes
