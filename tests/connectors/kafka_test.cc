#include "absl/strings/substitute.h"

#include "tests/connectors/one_worker.h"
#include "tests/connectors/peers/kafka_cluster.h"
#include "tests/support/status_assertions.h"

namespace nes::test {
namespace {

using KafkaTest = OneWorker;

TEST_F(KafkaTest, ASourceGoesOnAtItsOffsetAfterAKillAndAfterAnOutage) {
  const KafkaCluster kafka(1);
  kafka.Produce(0, Numbers(1, 1000));
  kafka.TakeDown();
  Start("q", absl::Substitute("SELECT n FROM Kafka($0, partitions = 1, SCHEMA(n INT64))",
                              kafka.options()));
  cluster.AwaitStatus("q", "cannot reach Kafka");
  kafka.BringUp();
  AwaitRows("q", Numbers(1, 1000));
  cluster.AwaitStatus("q", "at offset 1000");

  kafka.Produce(0, Numbers(1001, 2000));
  RestartWorker();
  kafka.TakeDown();
  cluster.AwaitStatus("q", "cannot reach Kafka");
  kafka.BringUp();
  kafka.Produce(0, Numbers(2001, 3000));
  AwaitRows("q", Numbers(1, 3000));
}

TEST_F(KafkaTest, AWindowWaitsForThePartitionThatIsBehind) {
  const KafkaCluster kafka(2);
  kafka.Produce(0, "100\n9000\n");
  kafka.Produce(1, "200\n");
  Start("q", absl::Substitute("SELECT start, COUNT(*) FROM Kafka($0, max_delay = '0 SEC', "
                              "idle_timeout = '1 HOUR', SCHEMA(ts INT64)) "
                              "WINDOW TUMBLING(ts, SIZE 1 SEC)",
                              kafka.options()));
  cluster.AwaitCount("q", "rows_in", 3);
  kafka.Produce(1, "300\n1000\n");
  AwaitRows("q", "0,3\n");
}

TEST_F(KafkaTest, ASourceThatStartsWithoutItsBrokersFindsThePartitionsLater) {
  const KafkaCluster kafka(2);
  kafka.Produce(0, "100\n9000\n");
  kafka.Produce(1, "200\n1000\n");
  kafka.TakeDown();
  Start("q", absl::Substitute("SELECT start, COUNT(*) FROM Kafka($0, max_delay = '0 SEC', "
                              "SCHEMA(ts INT64)) WINDOW TUMBLING(ts, SIZE 1 SEC)",
                              kafka.options()));
  cluster.AwaitStatus("q", "cannot reach Kafka");
  kafka.BringUp();
  AwaitRows("q", "0,2\n");
  RestartWorker();
  kafka.Produce(1, "2000\n");
  AwaitRows("q", "0,2\n1000,1\n");
}

TEST_F(KafkaTest, PartitionsThatAreNotReadDoNotGoUnnoticed) {
  const KafkaCluster kafka(3);
  const std::string select = "SELECT n FROM Kafka(SCHEMA(n INT64), " + kafka.options();
  EXPECT_THAT(ErrorOf(select + ", most_partitions = 2)"),
              testing::HasSubstr("has 3 partitions, and the query was planned for at most 2"));
  Start("q", select + ", partitions = 2)");
  cluster.AwaitStatus("q", "the topic has 3 partitions, of which only 2 are read");
}

TEST_F(KafkaTest, TheKeyIsAColumnAndAMalformedMessageCostsOnlyItself) {
  const KafkaCluster kafka(1);
  kafka.Produce(0, "{\"n\": 1}\n{\"n\": [\n{\"n\": 2}\n", "north");
  const Outcome outcome = RunAlone(
      absl::Substitute("SELECT site, n, at > TIMESTAMP '2020-01-01 00:00:00' AS recent FROM "
                       "Kafka($0, format = 'JSON', key_column = 'site', timestamp_column = 'at', "
                       "SCHEMA(site TEXT, n INT64, at TIMESTAMP)) LIMIT 2",
                       kafka.options()));
  EXPECT_EQ(outcome.output, "site,n,recent\nnorth,1,true\nnorth,2,true\n") << outcome.errors;
}

TEST_F(KafkaTest, ASinkWaitsForItsBroker) {
  const KafkaCluster kafka(1);
  kafka.TakeDown();
  cluster.folder().Write("rows.csv", "site,n\nnorth,1\nsouth,2\n");
  cluster.Submit(absl::Substitute(
      "SELECT * FROM 'rows.csv' INTO Kafka($0, key_column = 'site') SET(name = 'q')",
      kafka.options()));
  cluster.AwaitStatus("q", "cannot reach Kafka");
  kafka.BringUp();
  cluster.AwaitState("q", "finished");
  EXPECT_THAT(kafka.Consume(0, 2), testing::ElementsAre("north north,1", "south south,2"));
}

}  // namespace
}  // namespace nes::test
