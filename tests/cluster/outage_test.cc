// What a durable query gives up during an outage if it is told to, and that it waits otherwise.
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"

#include "tests/cluster/durable_cluster.h"

namespace nes::test {
namespace {

using testing::HasSubstr;

constexpr const char* kSum = "SELECT start, SUM(n) FROM s WINDOW TUMBLING(ts, SIZE 1 SEC)";

// The source has a second part, on the cloud, which is never cut off.
class OutageTest : public DurableCluster {
 protected:
  OutageTest() {
    cluster.Submit(
        "CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 'near', host = 'cloud', "
        "tags.site = 'south', max_delay = '0 SEC')");
  }

  void SendNear(absl::string_view rows) const {
    ASSERT_OK(WriteAll(near.number(), rows, "the pipe"));
  }

  // The first window has come out, and the second has a row from each side.
  void Begin(const std::string& query) const {
    Send("100,1\n1100,2\n");
    SendNear("100,10\n1100,20\n");
    AwaitFile(query, "0,11\n");
  }

  // Puts a relay between the edge and the cloud.
  void InsertRelay() {
    cluster.KillWorker("edge");
    cluster.StartWorker("relay", {"--downstream", "cloud", "--data-dir", "relay.d"});
    cluster.StartWorker("edge", {"--downstream", "relay", "--data-dir", "edge.d"});
    cluster.AwaitWorker("relay");
    cluster.AwaitWorker("edge");
  }

  FileDescriptor near = cluster.folder().MakePipe("near");
};

TEST_F(OutageTest, AfterMaxWaitWindowsCloseAndStragglersAreKept) {
  cluster.Submit(Named("sum", kSum, "max_wait = '1 SEC', rejects = 'late.jsonl'"));
  Begin("sum");
  link.Cut();
  Send("1200,4\n2100,8\n3100,16\n");
  SendNear("2100,40\n");
  AwaitFile("sum", "0,11\n1000,20\n");
  cluster.AwaitStatus("sum", "beyond max_wait");

  link.Mend();
  cluster.AwaitCount("sum", "late_rows", 2);
  SendNear("3100,80\n");
  AwaitFile("sum", "0,11\n1000,20\n2000,48\n");
  const std::vector<std::string> late = Lines(cluster.folder().Read("late.jsonl"));
  ASSERT_EQ(late.size(), 1);
  EXPECT_THAT(late[0], testing::AllOf(HasSubstr(R"("kind":"late")"), HasSubstr(R"("time":1000,)"),
                                      HasSubstr(":6,"), HasSubstr(R"("rows":2})")));
}

TEST_F(OutageTest, AnEdgeThatIsBackIsWaitedForThoughItHasSentNothing) {
  cluster.Submit(Named("sum", kSum, "max_wait = '1 SEC'"));
  Begin("sum");
  link.Cut();
  cluster.AwaitStatus("sum", "beyond max_wait");
  link.Mend();
  SendNear("1500,40\n");
  cluster.AwaitStatus("sum", "the source 'pipe' on edge");
  SendNear("2100,80\n");
  cluster.AwaitCount("sum", "rows_in", 6);
  Send("1200,4\n2100,8\n");
  AwaitFile("sum", "0,11\n1000,66\n");
}

TEST_F(OutageTest, MaxWaitHoldsThroughARelayAndARestart) {
  InsertRelay();
  cluster.Submit(Named("sum", kSum, "max_wait = '3 SEC', placement = 'cloud'"));
  Begin("sum");
  cluster.KillWorker("edge");
  SendNear("2100,40\n");
  AwaitFile("sum", "0,11\n1000,22\n");
  cluster.KillWorker("cloud");
  StartCloud();
  SendNear("3100,80\n");
  AwaitFile("sum", "0,11\n1000,22\n2000,40\n");
}

TEST_F(OutageTest, TimeStandsStillWhileAllAreCutOff) {
  cluster.Submit(Named("sum",
                       "SELECT start, SUM(n) FROM (SELECT * FROM s WHERE site = 'north') "
                       "WINDOW TUMBLING(ts, SIZE 100 MS)",
                       "max_wait = '1 SEC', placement = 'cloud'"));
  Send("0,1\n100,2\n");
  AwaitFile("sum", "0,1\n");
  link.Cut();
  Send("150,4\n200,8\n");
  cluster.AwaitStatus("sum", "beyond max_wait");
  link.Mend();
  AwaitFile("sum", "0,1\n100,6\n");
}

TEST_F(OutageTest, AnIdleEdgeThatIsCutOffIsWaitedFor) {
  cluster.Submit(
      "DROP PHYSICAL SOURCE 1;"
      "CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 'pipe', host = 'edge', "
      "tags.site = 'north', max_delay = '0 SEC', idle_timeout = '100 MS');" +
      Named("sum", kSum));
  SendNear("100,10\n1100,20\n");
  AwaitFile("sum", "0,10\n");
  link.Cut();
  cluster.AwaitStatus("sum", "Windows wait for its rows");
  SendNear("2100,40\n");
  Send("1200,4\n2200,8\n");
  cluster.AwaitCount("sum", "rows_in", 5);
  EXPECT_EQ(cluster.folder().Read("sum.csv"), "0,10\n");
}

TEST_F(OutageTest, ASilentLinkIsNoticedAndDialledAnew) {
  cluster.Submit(Named("sum", kSum));
  Begin("sum");
  link.GoSilent();
  Send("2100,4\n");
  SendNear("2100,40\n");
  AwaitFile("sum", "0,11\n1000,22\n");
}

TEST_F(OutageTest, RetiringADeadWorkerSaysWhatIsLost) {
  cluster.Submit(Named("sum", kSum));
  Begin("sum");
  EXPECT_THAT(cluster.Nebuli({"retire", "edge"}).errors, HasSubstr("nebuli drain edge"));
  cluster.AwaitCount("sum", "rows_in", 4);
  cluster.KillWorker("edge");
  cluster.AwaitStatus("sum", "Worker `edge` has been out of reach");
  cluster.AwaitStatus("sum", "no link from edge");
  EXPECT_THAT(cluster.Nebuli({"drain", "edge"}).errors, HasSubstr("nebuli retire edge"));
  EXPECT_THAT(cluster.Nebuli({"retire", "edgy"}).errors, HasSubstr("Did you mean `edge`?"));
  const std::string forecast = cluster.Nebuli({"retire", "edge", "--dry-run"}).output;
  EXPECT_THAT(forecast, testing::AllOf(HasSubstr("`sum` goes on without `edge`"),
                                       HasSubstr("open windows on edge are lost"),
                                       HasSubstr("complete up to 1000")));
  EXPECT_EQ(cluster.Nebuli({"retire", "edge"}).output, forecast);
  SendNear("2100,40\n");
  AwaitFile("sum", "0,11\n1000,20\n");

  // It stays retired, though all come back.
  cluster.KillCoordinator();
  cluster.KillWorker("cloud");
  cluster.StartCoordinator(kCoordinatorFlags);
  StartCloud();
  StartEdge();
  SendNear("3100,80\n");
  AwaitFile("sum", "0,11\n1000,20\n2000,40\n");
  near = FileDescriptor();
  cluster.AwaitState("sum", "finished");
}

TEST_F(OutageTest, RetiringARelayTakesThoseBehindItAndASinkItsQuery) {
  InsertRelay();
  cluster.Submit(Named("sum", kSum));
  Begin("sum");
  cluster.KillWorker("relay");
  cluster.AwaitStatus("sum", "Worker `relay` has been out of reach");
  EXPECT_THAT(cluster.Nebuli({"retire", "relay"}).output, HasSubstr("without `edge` and `relay`"));
  SendNear("2100,40\n");
  AwaitFile("sum", "0,11\n1000,20\n");

  cluster.KillWorker("cloud");
  cluster.AwaitStatus("sum", "Worker `cloud` has been out of reach");
  EXPECT_THAT(cluster.Nebuli({"retire", "cloud"}).output, HasSubstr("`sum` fails"));
  cluster.AwaitState("sum", "failed");
  EXPECT_EQ(cluster.Nebuli({"retire", "nobody"}).status, 1);
}

TEST_F(OutageTest, DroppingTheOldestCountsEachRow) {
  constexpr int kCount = 2'000'000;
  cluster.KillWorker("edge");
  StartEdge({"--spool-quota", "1 MB"});
  link.Cut();
  std::string rows;
  for (int row = 0; row < kCount; ++row) absl::StrAppend(&rows, row, ",1\n");
  cluster.folder().Write("many.csv", rows);
  cluster.Submit(Named("rows", "SELECT * FROM File(file_path = 'many.csv', host = 'edge')",
                       "on_full = 'drop_oldest'"));
  cluster.AwaitCount("rows", "rows_in", kCount);
  cluster.AwaitStatus("rows", "at its --spool-quota");
  cluster.KillWorker("edge");
  StartEdge({"--spool-quota", "1 MB"});
  link.Mend();
  cluster.AwaitState("rows", "finished");
  const std::string kept = cluster.folder().Read("rows.csv");
  EXPECT_TRUE(!kept.empty() && rows.ends_with(kept));
  EXPECT_EQ(cluster.StatusOf("rows")["shed_rows"].number() + Lines(kept).size(), kCount);
}

TEST_F(OutageTest, ASinkThatFailsIsTriedAgain) {
  cluster.folder().MakePipe("rows.csv");
  const std::filesystem::path path = cluster.folder().path() / "rows.csv";
  FileDescriptor reader(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  std::string received;
  const auto await_output = [&](const std::string& rows) {
    EXPECT_TRUE(Eventually([&] {
      std::array<char, 64> buffer{};
      const ssize_t size = read(reader.number(), buffer.data(), buffer.size());
      received.append(buffer.data(), std::max<ssize_t>(size, 0));
      return received == rows;
    })) << received;
  };
  cluster.Submit(Named("rows", kRows));
  Send("1,1\n");
  await_output("1,1\n");
  reader = FileDescriptor();
  Send("2,2\n");
  cluster.AwaitStatus("rows", "The sink fails, and is tried again");
  reader = FileDescriptor(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  await_output("1,1\n2,2\n");
}

}  // namespace
}  // namespace nes::test
