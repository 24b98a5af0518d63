#pragma once

#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include <string>
#include <vector>

namespace nes::test {

// librdkafka's mock of one broker, in this process. It speaks Kafka's protocol on loopback, and
// has the topic `t`.
class KafkaCluster {
 public:
  explicit KafkaCluster(int partitions);
  KafkaCluster(const KafkaCluster&) = delete;
  KafkaCluster& operator=(const KafkaCluster&) = delete;
  ~KafkaCluster();

  // The options of a connector that lead to the topic.
  std::string options() const;

  // It keeps its messages meanwhile.
  void TakeDown() const { rd_kafka_mock_broker_set_down(cluster_, 1); }
  void BringUp() const { rd_kafka_mock_broker_set_up(cluster_, 1); }

  // A message for each line. Returns once the broker has them.
  void Produce(int partition, const std::string& lines, const std::string& key = "") const;

  // "key payload" for each of a partition's first messages.
  std::vector<std::string> Consume(int partition, size_t count) const;

 private:
  rd_kafka_t* host_;
  rd_kafka_mock_cluster_t* cluster_;
};

}  // namespace nes::test
