#include "tests/connectors/peers/kafka_cluster.h"

#include <memory>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"

#include "tests/support/folder.h"

namespace nes::test {
namespace {

constexpr int kPatienceMilliseconds = 60'000;

rd_kafka_t* MakeClient(rd_kafka_type_t type, const char* servers) {
  rd_kafka_conf_t* const configuration = rd_kafka_conf_new();
  rd_kafka_conf_set(configuration, "bootstrap.servers", servers, nullptr, 0);
  rd_kafka_conf_set(configuration, "log_level", "0", nullptr, 0);
  return rd_kafka_new(type, configuration, nullptr, 0);
}

struct TopicClient {
  TopicClient(rd_kafka_type_t type, const rd_kafka_mock_cluster_t* cluster)
      : client(MakeClient(type, rd_kafka_mock_cluster_bootstraps(cluster)), rd_kafka_destroy),
        topic(rd_kafka_topic_new(client.get(), "t", nullptr), rd_kafka_topic_destroy) {}

  std::unique_ptr<rd_kafka_t, void (*)(rd_kafka_t*)> client;
  std::unique_ptr<rd_kafka_topic_t, void (*)(rd_kafka_topic_t*)> topic;
};

}  // namespace

KafkaCluster::KafkaCluster(int partitions)
    : host_(MakeClient(RD_KAFKA_PRODUCER, "")), cluster_(rd_kafka_mock_cluster_new(host_, 1)) {
  EXPECT_EQ(rd_kafka_mock_topic_create(cluster_, "t", partitions, 1), RD_KAFKA_RESP_ERR_NO_ERROR);
}

KafkaCluster::~KafkaCluster() {
  rd_kafka_mock_cluster_destroy(cluster_);
  rd_kafka_destroy(host_);
}

std::string KafkaCluster::options() const {
  return absl::StrCat("servers = '", rd_kafka_mock_cluster_bootstraps(cluster_), "', topic = 't'");
}

void KafkaCluster::Produce(int partition, const std::string& lines, const std::string& key) const {
  const TopicClient producer(RD_KAFKA_PRODUCER, cluster_);
  for (std::string& line : Lines(lines)) {
    ASSERT_EQ(
        rd_kafka_produce(producer.topic.get(), partition, RD_KAFKA_MSG_F_COPY, line.data(),
                         line.size(), key.empty() ? nullptr : key.data(), key.size(), nullptr),
        0);
  }
  ASSERT_EQ(rd_kafka_flush(producer.client.get(), kPatienceMilliseconds),
            RD_KAFKA_RESP_ERR_NO_ERROR);
}

std::vector<std::string> KafkaCluster::Consume(int partition, size_t count) const {
  const TopicClient consumer(RD_KAFKA_CONSUMER, cluster_);
  rd_kafka_consume_start(consumer.topic.get(), partition, RD_KAFKA_OFFSET_BEGINNING);
  std::vector<std::string> messages;
  while (messages.size() < count) {
    rd_kafka_message_t* const message =
        rd_kafka_consume(consumer.topic.get(), partition, kPatienceMilliseconds);
    if (message == nullptr) break;
    messages.push_back(
        absl::StrCat(absl::string_view(static_cast<char*>(message->key), message->key_len), " ",
                     absl::string_view(static_cast<char*>(message->payload), message->len)));
    rd_kafka_message_destroy(message);
  }
  rd_kafka_consume_stop(consumer.topic.get(), partition);
  return messages;
}

}  // namespace nes::test
