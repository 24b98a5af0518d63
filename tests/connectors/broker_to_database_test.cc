#include <atomic>
#include <csignal>
#include <thread>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"

#include "tests/connectors/one_worker.h"
#include "tests/connectors/peers/mosquitto.h"
#include "tests/connectors/peers/postgres.h"

namespace nes::test {
namespace {

class BrokerToDatabaseTest : public OneWorker {
 protected:
  BrokerToDatabaseTest() { broker.Start(); }

  int64_t CountRows() const { return std::stoll(database.Run("SELECT COUNT(*) FROM t")); }

  // The broker has a backlog all the time, so each kill falls among messages that are under way.
  // Returns how many have been published.
  int RunWithKills(const std::string& options) {
    constexpr int kKills = 10;
    constexpr int kRowsInRound = 4000;
    database.Run("CREATE TABLE t(n bigint)");
    cluster.Submit(
        absl::Substitute("SELECT n FROM MQTT($0, topic = 't', SCHEMA(n INT64) $1) INTO "
                         "PostgreSQL($2, table = 't') SET(name = 'q')",
                         broker.option(), options, database.option()));
    cluster.AwaitStatus("q", "subscribed at");
    for (int round = 0; round < kKills; ++round) {
      cluster.KillWorker("pi");
      const int64_t before = CountRows();
      broker.Publish("t", Numbers((round * kRowsInRound) + 1, (round + 1) * kRowsInRound));
      cluster.StartWorker("pi", {"--data-dir", "pi.d"});
      EXPECT_TRUE(Eventually([&] { return CountRows() > before; }));
    }
    return kKills * kRowsInRound;
  }

  Mosquitto broker;
  Postgres database;
};

TEST_F(BrokerToDatabaseTest, RepeatedKillsLoseNoMessage) {
  const int published = RunWithKills("");
  database.Await("SELECT COUNT(DISTINCT n) FROM t", absl::StrCat(published, "\n"));
}

TEST_F(BrokerToDatabaseTest, WithAKeyTheyDoubleNoRowEither) {
  const int published = RunWithKills(", deduplicate_by = 'n'");
  database.Await("SELECT COUNT(DISTINCT n) FROM t", absl::StrCat(published, "\n"));
  cluster.Do({"stop", "q"});
  EXPECT_EQ(CountRows(), published);
}

}  // namespace
}  // namespace nes::test
