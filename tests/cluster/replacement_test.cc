// A query takes the place of a running one, or fails and leaves that as it was.
#include "gmock/gmock.h"

#include "tests/cluster/durable_cluster.h"

namespace nes::test {
namespace {

using testing::HasSubstr;

constexpr const char* kReplace = "replace = TRUE";

class ReplacementTest : public DurableCluster {
 protected:
  ReplacementTest() {
    cluster.Submit(Named("total", kTotal));
    Send("100,1\n");
    cluster.AwaitCount("total", "rows_in", 1);
  }

  std::string Refusal(const std::string& sql) const {
    const Outcome outcome = cluster.Nebuli({"submit", "-e", sql});
    EXPECT_EQ(outcome.status, 1);
    return outcome.errors;
  }
};

TEST_F(ReplacementTest, TheNewOneStartsEmptyInTheSameFileAndLasts) {
  const std::string replacement = Named(
      "total", "SELECT start, MAX(n), COUNT(*) FROM s WINDOW TUMBLING(ts, SIZE 1 SEC)", kReplace);
  EXPECT_THAT(cluster.Submit(replacement), HasSubstr("Its state is not kept"));
  Send("200,2\n");
  cluster.AwaitCount("total", "rows_in", 1);
  cluster.KillCoordinator();
  cluster.KillWorker("cloud");
  cluster.StartCoordinator(kCoordinatorFlags);
  StartCloud();
  EXPECT_THAT(cluster.Submit(replacement), HasSubstr("running already"));
  Finish("total");
  AwaitFile("total", "0,2,1\n");
}

TEST_F(ReplacementTest, AFailedOneLeavesTheOldRunning) {
  EXPECT_THAT(Refusal(Named("total", "SELECT nothing FROM s", kReplace)), HasSubstr("nothing"));
  EXPECT_THAT(Refusal("SELECT n FROM s INTO File(file_path = 'no/such/folder.csv') "
                      "SET(name = 'total', replace = TRUE)"),
              HasSubstr("no/such/folder.csv"));
  EXPECT_THAT(Refusal("SELECT n FROM s INTO File(file_path = 'total.csv', append = TRUE) "
                      "SET(name = 'total', replace = TRUE)"),
              HasSubstr("other columns or options"));
  EXPECT_THAT(Refusal(Named("total", kRows, kReplace) +
                      "SELECT n FROM s INTO File(file_path = 'no/such/folder.csv')"),
              HasSubstr("no/such/folder.csv"));
  cluster.KillCoordinator();
  cluster.StartCoordinator(kCoordinatorFlags);
  Send("200,2\n");
  Finish("total");
  AwaitFile("total", "0,north,3\n");
}

TEST(Replacement, AVolatileQueryHandsItsFileOver) {
  Cluster cluster;
  cluster.StartWorker("only");
  FileDescriptor pipe = cluster.folder().MakePipe("pipe");
  const auto query = [](const std::string& value) {
    return "SELECT " + value +
           " AS v FROM s INTO File(file_path = 'out.csv', append = TRUE) "
           "SET(name = 'q', replace = TRUE)";
  };
  cluster.Submit(
      "CREATE LOGICAL SOURCE s(n INT64);"
      "CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 'pipe');" +
      query("n"));
  ASSERT_OK(WriteAll(pipe.number(), "1\n", "the pipe"));
  cluster.AwaitCount("q", "rows_out", 1);
  EXPECT_THAT(cluster.Submit(query("n * 10")), HasSubstr("no state to keep"));
  ASSERT_OK(WriteAll(pipe.number(), "2\n", "the pipe"));
  pipe = FileDescriptor();
  cluster.AwaitState("q", "finished");
  EXPECT_EQ(cluster.folder().Read("out.csv"), "v\n1\n20\n");
}

}  // namespace
}  // namespace nes::test
