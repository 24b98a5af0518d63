// The query that outgrows its worker's memory fails, whatever its operator, and the others go on.
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"

#include "tests/support/cluster.h"
#include "tests/support/status_assertions.h"

namespace nes::test {
namespace {

TEST(MemoryLimit, OnlyTheQueryThatOutgrowsItFails) {
  Cluster cluster;
  cluster.StartWorker("only", {"--memory-limit", "10 MB"});
  std::string rows = "ts,id\n";
  for (int row = 0; row < 1'000'000; ++row) absl::StrAppend(&rows, row / 1000, ",", row, "\n");
  cluster.folder().Write("many.csv", rows);
  FileDescriptor pipe = cluster.folder().MakePipe("pipe");
  cluster.Submit(
      "CREATE LOGICAL SOURCE s(n INT64);"
      "CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 'pipe');"
      "SELECT SUM(n) AS total FROM s WINDOW TUMBLING(SIZE 1000 DAYS) "
      "INTO File(file_path = 'small.csv') SET(name = 'small')");
  ASSERT_OK(WriteAll(pipe.number(), "1\n", "the pipe"));
  EXPECT_TRUE(Eventually([&] { return cluster.StatusOf("small")["memory_bytes"].number() > 0; }));

  for (const char* select :
       {"SELECT id, COUNT(*) FROM 'many.csv' GROUP BY id",
        "SELECT COUNT(DISTINCT id), COUNT(DISTINCT id + 1) FROM 'many.csv'",
        "SELECT * FROM 'many.csv' ORDER BY id",
        "SELECT a.ts FROM 'many.csv' a JOIN 'many.csv' b ON a.id = b.id",
        "SELECT COUNT(*) FROM 'many.csv' GROUP BY id WINDOW SESSION(ts, GAP 1 HOUR)",
        "SELECT COUNT(*) FROM 'many.csv' GROUP BY id WINDOW TUMBLING(ts, SIZE 5 ROWS)",
        "SELECT LAG(ts) OVER (PARTITION BY id ORDER BY ts) FROM 'many.csv'"}) {
    const Outcome outcome =
        cluster.Nebuli({"submit", "--wait", "-e", absl::StrCat(select, " INTO Void()")});
    EXPECT_THAT(outcome.errors, testing::HasSubstr("--memory-limit for all is 10")) << select;
  }

  ASSERT_OK(WriteAll(pipe.number(), "2\n", "the pipe"));
  pipe = FileDescriptor();
  cluster.AwaitState("small", "finished");
  EXPECT_EQ(cluster.folder().Read("small.csv"), "total\n3\n");
}

}  // namespace
}  // namespace nes::test
