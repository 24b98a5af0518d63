// CREATE STREAM, and queries that begin in its history.
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "gmock/gmock.h"

#include "tests/cluster/durable_cluster.h"

namespace nes::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class StreamTest : public DurableCluster {
 protected:
  void Create(const std::string& settings = "") const {
    cluster.Submit("CREATE STREAM past AS SELECT ts, n FROM s" + settings);
  }

  std::string Show(const std::string& what) const {
    return cluster.Nebuli({"submit", "-e", "SHOW " + what}).output;
  }
};

TEST_F(StreamTest, AQueryAttachedUnderLoadGetsEachRowOnceAcrossRestarts) {
  Create();
  std::string sent;
  std::jthread load([&](const std::stop_token& stop) {
    for (int64_t next = 0; !stop.stop_requested();) {
      std::string rows;
      for (const int64_t end = next + 500; next < end; ++next) absl::StrAppend(&rows, next, ",1\n");
      Send(rows);
      sent += rows;
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  });
  const auto await_more = [&](const std::string& query) {
    const int64_t before = cluster.StatusOf(query)["rows_out"].number();
    EXPECT_TRUE(
        Eventually([&] { return cluster.StatusOf(query)["rows_out"].number() > before + 30'000; }));
  };
  await_more("past");
  cluster.Submit(Named("early", "SELECT * FROM past", "since = 'start'"));
  await_more("early");
  cluster.KillWorker("cloud");
  cluster.KillCoordinator();
  cluster.StartCoordinator(kCoordinatorFlags);
  StartCloud();
  await_more("early");
  cluster.Submit(Named("late", "SELECT * FROM past", "since = '1 HOUR'"));
  cluster.KillWorker("cloud");
  StartCloud();
  await_more("late");
  load = {};
  for (const char* query : {"past", "early", "late"}) Finish(query);
  EXPECT_TRUE(cluster.folder().Read("early.csv") == sent);
  EXPECT_TRUE(cluster.folder().Read("late.csv") == sent);
}

TEST_F(StreamTest, AQueryBeginsNowOrAtItsTime) {
  Create(" SET(host = 'edge', history = '1 HOUR')");
  Send("1,1\n");
  cluster.AwaitCount("past", "rows_out", 1);
  const std::string between = absl::FormatTime("%Y-%m-%dT%H:%M:%E6SZ", absl::Now(), {});
  Send("2,2\n");
  cluster.AwaitCount("past", "rows_out", 2);
  cluster.Submit(Named("now", "SELECT * FROM past") +
                 Named("then", "SELECT * FROM past", "since = '" + between + "'"));
  Send("3,3\n");
  AwaitFile("now", "3,3\n");
  AwaitFile("then", "2,2\n3,3\n");
  cluster.AwaitStatus("past", "of history since");
  EXPECT_THAT(Show("STREAMS"), HasSubstr("past,edge,1 HOUR"));
}

TEST_F(StreamTest, ReadersOutlastAStopAndAReplacementWithTheSameColumns) {
  Create();
  cluster.Submit(Named("keeper", kRows) + Named("rows", "SELECT * FROM past"));
  Send("1,1\n");
  AwaitFile("rows", "1,1\n");
  Create();  // It changes nothing.
  cluster.Do({"stop", "past"});
  cluster.AwaitStatus("rows", "the query of the stream `past` is not running");
  cluster.Submit("CREATE OR REPLACE STREAM past AS SELECT ts, 10 * n AS n FROM s");
  cluster.Submit(Named("all", "SELECT * FROM past", "since = 'start'"));
  Send("2,2\n");
  AwaitFile("rows", "1,1\n2,20\n");
  AwaitFile("all", "1,1\n2,20\n");

  EXPECT_THAT(cluster.Nebuli({"submit", "-e", "CREATE STREAM past AS SELECT ts FROM s"}).errors,
              HasSubstr("CREATE OR REPLACE"));
  cluster.Submit("CREATE OR REPLACE STREAM past AS SELECT ts FROM s");
  cluster.AwaitState("rows", "failed");
  EXPECT_THAT(cluster.StatusOf("rows")["error"].text(), HasSubstr("dropped or replaced"));
}

TEST_F(StreamTest, DroppingItEndsItsQueryAndErasesItsHistory) {
  Create();
  cluster.Submit(Named("keeper", kRows));
  Send("1,1\n");
  cluster.AwaitCount("past", "rows_out", 1);
  cluster.Submit("DROP STREAM past");
  cluster.AwaitState("past", "stopped");
  EXPECT_THAT(Show("STREAMS"), Not(HasSubstr("past")));
  Create();
  cluster.Submit(Named("all", "SELECT * FROM past", "since = 'start'"));
  Send("2,2\n");
  AwaitFile("all", "2,2\n");
}

TEST(Streams, ARunEndsWhenAStreamFails) {
  const Folder folder;
  folder.Write("in.csv", "1\nmany\n");
  const Outcome outcome =
      RunToEnd(folder, {"nebuli", "run", "-e",
                        "CREATE STREAM past AS SELECT * FROM File(file_path = 'in.csv', header = "
                        "false, SCHEMA(n INT8 NOT NULL)); SELECT * FROM past"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, HasSubstr("The stream `past` has failed."));
}

}  // namespace
}  // namespace nes::test
