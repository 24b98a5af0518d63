// Edges come and go while queries run on their logical source.
#include <map>

#include "absl/strings/substitute.h"
#include "gmock/gmock.h"

#include "tests/support/cluster.h"
#include "tests/support/named_query.h"
#include "tests/support/status_assertions.h"

namespace nes::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

class SourceChangeTest : public testing::Test {
 protected:
  SourceChangeTest() {
    cluster.StartWorker("cloud");
    cluster.AwaitWorker("cloud");
    StartEdge("a");
    cluster.Submit("CREATE LOGICAL SOURCE s(ts INT64, n INT64, site VARSIZED);" + Source("a", "a"));
  }

  void StartEdge(const std::string& name) {
    pipes[name] = cluster.folder().MakePipe(name);
    cluster.StartWorker(name, {"--downstream", "cloud"});
    cluster.AwaitWorker(name);
  }

  static std::string Source(const std::string& edge, const std::string& site) {
    return absl::Substitute(
        "CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = '$0', host = '$0', "
        "tags.site = '$1', max_delay = '0 SEC', header = false);",
        edge, site);
  }

  void StartQuery(const std::string& name, const std::string& select,
                  const std::string& settings = "") const {
    cluster.Submit(Named(name, select, settings));
  }

  void Send(const std::string& edge, absl::string_view rows) const {
    ASSERT_OK(WriteAll(pipes.at(edge).number(), rows, "a pipe"));
  }

  std::vector<std::string> Finish(const std::string& query) {
    pipes.clear();
    cluster.AwaitState(query, "finished");
    return Lines(cluster.folder().Read(query + ".csv"));
  }

  Cluster cluster;
  std::map<std::string, FileDescriptor> pipes;
};

constexpr const char* kTotal = "SELECT start, SUM(n) FROM s WINDOW TUMBLING(ts, SIZE 1 SEC)";
constexpr const char* kBySite =
    "SELECT start, site, SUM(n) FROM s GROUP BY site WINDOW TUMBLING(ts, SIZE 1 SEC)";

TEST_F(SourceChangeTest, AnEdgeJoinsAndIsDrained) {
  StartQuery("total", kTotal);
  StartQuery("sites", kBySite, "placement = 'fog'");
  StartQuery("only_a", "SELECT n FROM s WHERE site = 'a'");
  Send("a", "100,1\n1100,2\n");
  cluster.AwaitCount("total", "rows_out", 1);
  cluster.AwaitCount("sites", "rows_out", 1);

  StartEdge("b");
  Send("b", "200,10\n300,10\n1200,20\n2200,40\n");
  EXPECT_THAT(cluster.Submit(Source("b", "b")), HasSubstr("`total` reads the new source too"));
  Send("a", "1300,4\n2100,8\n");
  cluster.AwaitCount("total", "rows_in", 8);
  cluster.AwaitCount("sites", "rows_in", 8);

  cluster.Do({"drain", "b"});
  cluster.KillWorker("b");
  Send("a", "3100,16\n");
  cluster.AwaitCount("total", "rows_out", 3);  // Nothing waits for the edge that has gone.
  cluster.Do({"move", "total", "--placement", "cloud"});

  EXPECT_THAT(Finish("total"), UnorderedElementsAre("0,1", "1000,26", "2000,48", "3000,16"));
  EXPECT_EQ(cluster.StatusOf("total")["late_rows"].number(), 2);
  EXPECT_THAT(Finish("sites"), UnorderedElementsAre("0,a,1", "1000,a,6", "2000,a,8", "3000,a,16",
                                                    "0,b,20", "1000,b,20", "2000,b,40"));
  EXPECT_THAT(Finish("only_a"), UnorderedElementsAre("1", "2", "4", "8", "16"));
  EXPECT_EQ(cluster.StatusOf("only_a")["moves"].number(), 0);
}

TEST_F(SourceChangeTest, OneScriptReplacesTheOnlySource) {
  StartQuery("total", kTotal);
  Send("a", "100,1\n");
  cluster.AwaitCount("total", "rows_in", 1);
  StartEdge("b");
  cluster.Submit("DROP PHYSICAL SOURCE 1;" + Source("b", "b"));
  Send("b", "200,2\n1200,4\n");
  cluster.AwaitCount("total", "rows_out", 1);
  EXPECT_THAT(Finish("total"), UnorderedElementsAre("0,3", "1000,4"));
}

TEST_F(SourceChangeTest, ASourceWaitsForItsWorker) {
  StartQuery("total", kTotal);
  EXPECT_THAT(cluster.Submit("CREATE WORKER 'b' SET(downstream = 'cloud');" + Source("b", "b")),
              HasSubstr("runs on without physical source 2"));
  StartEdge("b");
  Send("a", "100,1\n");
  Send("b", "200,2\n");
  cluster.AwaitCount("total", "rows_in", 2);
  EXPECT_THAT(cluster.StatusOf("total")["warnings"].elements(), IsEmpty());
  EXPECT_THAT(Finish("total"), UnorderedElementsAre("0,3"));
}

TEST_F(SourceChangeTest, ASourceThatCannotJoinLeavesTheQueryAsItIs) {
  StartQuery("sites", kBySite, "placement = 'fog'");
  Send("a", "100,1\n");
  StartEdge("b");
  EXPECT_THAT(cluster.Submit(Source("b", "a")), HasSubstr("each worker must have tags of its own"));
  EXPECT_THAT(cluster.Submit("DROP PHYSICAL SOURCE 2; CREATE PHYSICAL SOURCE FOR s TYPE File "
                             "SET(file_path = 'missing', host = 'b', tags.site = 'b')"),
              HasSubstr("On worker `b`: Cannot open 'missing'"));
  Send("a", "200,2\n");
  EXPECT_THAT(Finish("sites"), UnorderedElementsAre("0,a,3"));
}

TEST_F(SourceChangeTest, AQueryOutlivesItsLogicalSource) {
  StartQuery("total", kTotal);
  StartEdge("b");
  cluster.Submit("CREATE OR REPLACE LOGICAL SOURCE s(ts INT64, n INT64, site VARSIZED);" +
                 Source("b", "b"));
  cluster.Do({"move", "total"});
  Send("a", "100,1\n");
  Send("b", "200,2\n");
  EXPECT_THAT(Finish("total"), UnorderedElementsAre("0,1"));
}

}  // namespace
}  // namespace nes::test
