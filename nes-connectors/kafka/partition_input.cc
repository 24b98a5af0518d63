#include "nes-connectors/kafka/partition_input.h"

#include <atomic>
#include <list>
#include <set>

#include "absl/strings/str_cat.h"
#include "boost/asio/io_context.hpp"
#include "boost/asio/post.hpp"

#include "nes-common/conversion/printing/print_value.h"
#include "nes-common/status.h"
#include "nes-connectors/kafka/kafka_client.h"
#include "nes-runtime/message.h"
#include "nes-runtime/metronome.h"

namespace nes {
namespace {

constexpr absl::Duration kLookInterval = absl::Milliseconds(250);
constexpr absl::Duration kRecountInterval = absl::Seconds(10);

// A client has threads for each broker, so partitions share one. It can read each only once.
struct Consumer {
  KafkaClient::Settings settings;
  std::string topic;
  std::shared_ptr<KafkaClient> client;
  std::set<int32_t> partitions;

  // How many the topic has, or 0 until the brokers have said.
  std::atomic<int> partition_count = 0;
  std::atomic<bool> is_counting = false;
  absl::Time next_count;  // Belongs to whoever has set is_counting.
};

void RecountIfDue(const std::shared_ptr<Consumer>& consumer, IoPool& io) {
  if (consumer->is_counting.exchange(true)) return;
  if (absl::Now() < consumer->next_count) return consumer->is_counting.store(false);
  io.RunAside([consumer] {
    // Long enough for a slow link, but the worker's end is not to wait for brokers that are down.
    const int milliseconds = consumer->client->connection().is_up ? 5000 : 500;
    consumer->partition_count =
        consumer->client->CountPartitions(milliseconds).value_or(consumer->partition_count.load());
    const bool is_known = consumer->partition_count > 0;
    consumer->next_count = absl::Now() + (is_known ? kRecountInterval : kLookInterval);
    consumer->is_counting = false;
  });
}

std::optional<int64_t> FindInteger(const Options& options, const std::string& name) {
  return options.Has(name) ? std::optional(options.GetInteger(name)) : std::nullopt;
}

absl::StatusOr<std::shared_ptr<Consumer>> ProvideConsumer(const KafkaClient::Settings& settings,
                                                          const std::string& topic,
                                                          int32_t partition) {
  static std::mutex mutex;
  static auto& consumers = *new std::list<std::weak_ptr<Consumer>>();
  const std::scoped_lock lock(mutex);
  consumers.remove_if([](const std::weak_ptr<Consumer>& consumer) { return consumer.expired(); });
  for (const std::weak_ptr<Consumer>& entry : consumers) {
    std::shared_ptr<Consumer> consumer = entry.lock();
    if (consumer != nullptr && consumer->settings == settings && consumer->topic == topic &&
        consumer->partitions.insert(partition).second)
      return consumer;
  }
  NES_ASSIGN_OR_RETURN(std::shared_ptr<KafkaClient> client,
                       KafkaClient::Open(RD_KAFKA_CONSUMER, settings, topic));
  auto consumer =
      std::make_shared<Consumer>(settings, topic, std::move(client), std::set{partition});
  consumers.push_back(consumer);
  return consumer;
}

// Passes on a call from any thread, or keeps it until one is waited for.
class Alarm {
 public:
  explicit Alarm(IoPool& io) : io_(io) {}

  void Ring() {
    const std::scoped_lock lock(mutex_);
    has_rung_ = waiting_ == nullptr;
    if (!has_rung_) boost::asio::post(io_.context(), std::exchange(waiting_, nullptr));
  }

  void Await(std::function<void()> on_ring) {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(has_rung_, false))
      return boost::asio::post(io_.context(), std::move(on_ring));
    waiting_ = std::move(on_ring);
  }

 private:
  IoPool& io_;
  std::mutex mutex_;
  std::function<void()> waiting_;
  bool has_rung_ = true;
};

class PartitionInput final : public LiveInput {
 public:
  PartitionInput(std::shared_ptr<Consumer> consumer, const Options& options,
                 const ConnectorContext& context)
      : consumer_(std::move(consumer)),
        partition_(static_cast<int32_t>(options.GetInteger("partition"))),
        has_key_(options.Has("key_column")),
        partitions_read_(FindInteger(options, "partitions")),
        most_partitions_(partitions_read_ ? std::nullopt : FindInteger(options, "most_partitions")),
        io_(context.io),
        alarm_(std::make_shared<Alarm>(io_)),
        next_(options.GetText("start") == "latest" ? RD_KAFKA_OFFSET_END
                                                   : RD_KAFKA_OFFSET_BEGINNING) {
    if (!options.Has("timestamp_column")) return;
    const absl::StatusOr<size_t> column =
        FindNamedColumn(options.GetText("timestamp_column"), context.schema);
    time_type_ = column.ok() ? context.schema[*column].type : Type::kText;
  }

  // Both stopping and the client's end wait for the library's threads.
  ~PartitionInput() override {
    if (queue_ != nullptr) library_.rd_kafka_queue_cb_event_enable(queue_, nullptr, nullptr);
    io_.RunBlocking([consumer = std::move(consumer_), queue = queue_, partition = partition_] {
      if (queue == nullptr) return;
      Librdkafka::Get().rd_kafka_consume_stop(consumer->client->topic(), partition);
      Librdkafka::Get().rd_kafka_queue_destroy(queue);
    });
  }

  void Await(std::function<void()> on_ready) override { alarm_->Await(std::move(on_ready)); }

  absl::StatusOr<Ending> Read(size_t room, std::string& bytes) override {
    if (!looks_) looks_.emplace(io_, kLookInterval, std::bind_front(&Alarm::Ring, alarm_));
    consumer_->client->Poll();
    RecountIfDue(consumer_, io_);
    if (most_partitions_) return LearnWhetherItExists();
    if (queue_ == nullptr) NES_RETURN_IF_ERROR(Begin());
    while (bytes.size() < room) {
      const std::unique_ptr<rd_kafka_message_t, void (*)(rd_kafka_message_t*)> message(
          library_.rd_kafka_consume_queue(queue_, 0), library_.rd_kafka_message_destroy);
      if (message == nullptr) return Ending::kMore;
      Take(*message, bytes);
    }
    alarm_->Ring();  // The library calls only when an empty queue gets a message.
    return Ending::kMore;
  }

  Connection connection() const override {
    if (!failure_.empty()) return Connection::Failing(failure_);
    Connection connection = consumer_->client->connection();
    if (connection.is_up && next_ >= 0)
      absl::StrAppend(&connection.description, ", at offset ", next_);
    const int count = consumer_->partition_count;
    if (count > partitions_read_.value_or(count)) {
      absl::StrAppend(&connection.description, "; the topic has ", count,
                      " partitions, of which only ", *partitions_read_,
                      " are read: submit the query again");
    }
    // A source counts as idle only once it has caught up.
    connection.is_up = connection.is_up && is_at_end_;
    return connection;
  }

  Place place() const override { return {.numbers = {partitions_read_.value_or(0), next_}}; }

  absl::Status Resume(Place place) override {
    next_ = place.Pop();
    if (const int64_t known = place.Pop(); known > partition_) {
      partitions_read_ = known;
      most_partitions_.reset();
    }
    return absl::OkStatus();
  }

 private:
  // A partition that the topic lacks ends, and so holds back no window.
  absl::StatusOr<Ending> LearnWhetherItExists() {
    const int count = consumer_->partition_count;
    if (count == 0) return Ending::kMore;
    if (count > *most_partitions_) {
      return InvalidInput(
          "'%s' has %d partitions, and the query was planned for at most %d. Submit it again "
          "while the brokers are up, or give a greater `most_partitions`.",
          consumer_->topic, count, *most_partitions_);
    }
    if (partition_ >= count) return Ending::kEnd;
    most_partitions_.reset();
    partitions_read_ = count;
    alarm_->Ring();
    return Ending::kMore;
  }

  absl::Status Begin() {
    queue_ = library_.rd_kafka_queue_new(consumer_->client->handle());
    library_.rd_kafka_queue_cb_event_enable(
        queue_, [](rd_kafka_t*, void* alarm) { static_cast<Alarm*>(alarm)->Ring(); }, alarm_.get());
    if (library_.rd_kafka_consume_start_queue(consumer_->client->topic(), partition_, next_,
                                              queue_) == 0)
      return absl::OkStatus();
    return InvalidInput("Cannot read the partition: %s.",
                        library_.rd_kafka_err2str(library_.rd_kafka_last_error()));
  }

  void Take(const rd_kafka_message_t& message, std::string& bytes) {
    is_at_end_ = message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF;
    failure_.clear();
    if (is_at_end_) {
      next_ = message.offset;
    } else if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR) {
      failure_ = absl::StrCat("cannot read partition ", partition_, " of '", consumer_->topic,
                              "': ", library_.rd_kafka_err2str(message.err));
    } else {
      next_ = message.offset + 1;
      const std::string time = time_type_ ? PrintTime(message) : "";
      absl::InlinedVector<absl::string_view, 2> attributes;
      if (has_key_) attributes.emplace_back(static_cast<const char*>(message.key), message.key_len);
      if (time_type_) attributes.emplace_back(time);
      AppendMessage({static_cast<const char*>(message.payload), message.len}, attributes, bytes);
    }
  }

  std::string PrintTime(const rd_kafka_message_t& message) const {
    constexpr int64_t kLatest = 253'402'300'799'999;  // The end of the year 9999.
    const int64_t milliseconds = library_.rd_kafka_message_timestamp(&message, nullptr);
    if (milliseconds < 0 || milliseconds > kLatest) return "";
    if (IsNumber(*time_type_)) return absl::StrCat(milliseconds);
    std::string text;
    AppendTimestamp(milliseconds * 1000, text);
    return text;
  }

  const Librdkafka& library_ = Librdkafka::Get();
  std::shared_ptr<Consumer> consumer_;
  const int32_t partition_;
  const bool has_key_;
  std::optional<int64_t> partitions_read_;  // By this input and its siblings together.
  std::optional<int64_t> most_partitions_;  // Only until the topic's own number is known.
  std::optional<Type> time_type_;
  IoPool& io_;
  const std::shared_ptr<Alarm> alarm_;
  std::optional<Metronome> looks_;
  rd_kafka_queue_t* queue_ = nullptr;
  int64_t next_;
  bool is_at_end_ = false;
  std::string failure_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<LiveInput>> ReadPartition(const Options& options,
                                                         const ConnectorContext& context) {
  NES_ASSIGN_OR_RETURN(KafkaClient::Settings settings,
                       KafkaClient::Configure(options, context.files));
  settings.insert({{"enable.partition.eof", "true"},
                   {"enable.auto.commit", "false"},
                   {"enable.auto.offset.store", "false"},
                   {"auto.offset.reset", "earliest"},
                   {"queued.max.messages.kbytes", "16384"},
                   {"topic.metadata.refresh.interval.ms", "10000"}});
  NES_ASSIGN_OR_RETURN(std::shared_ptr<Consumer> consumer,
                       ProvideConsumer(settings, options.GetText("topic"),
                                       static_cast<int32_t>(options.GetInteger("partition"))));
  return std::make_unique<PartitionInput>(std::move(consumer), options, context);
}

}  // namespace nes
