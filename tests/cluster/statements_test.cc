// SHOW, DROP and EXPLAIN.
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"

#include "tests/support/cluster.h"

namespace nes::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kDefinitions = R"(
    CREATE WORKER 'hub:8080';
    CREATE WORKER '[::1]:8080' SET('[::1]:9090' AS DATA, 40 AS CAPACITY, 'hub:8080' AS DOWNSTREAM);
    CREATE LOGICAL SOURCE pump(id UINT32 NOT NULL, "Bar" FLOAT64);
    CREATE PHYSICAL SOURCE FOR pump TYPE File SET(file_path = 'a.csv', host = '[::1]:8080');
    CREATE PHYSICAL SOURCE FOR pump TYPE File SET(file_path = 'b.csv', tags.id = 7);
    CREATE SINK alarms(id UINT32) TYPE Print;)";

Outcome RunAfterDefinitions(const std::string& statements, const std::string& command = "run") {
  const Folder folder;
  folder.Write("a.csv", "1,2.5\n");
  folder.Write("b.csv", "3.5\n");
  return RunToEnd(folder, {"nebuli", command, "-e", kDefinitions, "-e", statements});
}

TEST(Show, ListsTheDefinitions) {
  const Outcome outcome = RunAfterDefinitions(R"(
      SHOW LOGICAL SOURCES; SHOW PHYSICAL SOURCES FOR pump WHERE ID = 2;
      SHOW SINKS WHERE NAME = 'ALARMS' FORMAT JSON; SHOW SINKS WHERE name = 'none' FORMAT JSON;
      SHOW WORKERS WHERE tier = 'fog' AND capacity = 40 FORMAT TEXT; SHOW MODELS)");
  EXPECT_EQ(outcome.errors, "");
  EXPECT_EQ(outcome.output, R"(name,physical_sources,schema
pump,2,"id UINT32 NOT NULL, ""Bar"" FLOAT64"
id,source,type,host,options
2,pump,File,,"file_path = 'b.csv', format = 'CSV', tags.id = 7"
[{"name": "alarms", "type": "Print", "host": null, "options": "format = 'CSV'", "schema": "id UINT32"}]
[]
name        tier  downstream  state     data        capacity
----------  ----  ----------  --------  ----------  --------
[::1]:8080  fog   hub:8080    embedded  [::1]:9090        40
name,path,input,output
)");
  const Json functions(RunAfterDefinitions("SHOW FUNCTIONS WHERE name = 'sum' FORMAT JSON").output);
  EXPECT_EQ(functions.elements().at(0)["kind"].text(), "aggregate");
}

TEST(Show, SeesOnlyWhatPrecedesItAndPrintsInTurn) {
  const Outcome outcome = RunAfterDefinitions(R"(
      SHOW QUERIES FORMAT JSON;
      DROP PHYSICAL SOURCE WHERE ID = 1;
      SELECT id FROM pump SET(name = 'first');
      SHOW QUERIES WHERE ID = 'second' FORMAT JSON;
      DROP PHYSICAL SOURCE 2;
      CREATE PHYSICAL SOURCE FOR pump TYPE File SET(file_path = 'a.csv');
      SELECT id FROM pump SET(name = 'second');
      SHOW QUERIES WHERE ID = 'second';
      SHOW PHYSICAL SOURCES)");
  EXPECT_THAT(Lines(outcome.output),
              ElementsAre("[]", "id", "7", "[]", "id", "1", HasSubstr("name,state"),
                          testing::StartsWith("second,"), HasSubstr("id,source"),
                          testing::StartsWith("3,pump,File")))
      << outcome.errors;
}

TEST(Drop, TakesEveryForm) {
  const Outcome outcome = RunAfterDefinitions(R"(
      DROP SINK alarms; DROP SINK IF EXISTS alarms; DROP MODEL IF EXISTS wear;
      DROP QUERY IF EXISTS 3; DROP PHYSICAL SOURCE IF EXISTS 9;
      DROP LOGICAL SOURCE WHERE NAME = 'pump'; DROP WORKER '[::1]:8080';
      DROP WORKER WHERE NAME = 'hub:8080'; CREATE WORKER 'hub:8080' SET(tier = 'fog');
      SHOW SINKS FORMAT JSON; SHOW PHYSICAL SOURCES FORMAT JSON; SHOW WORKERS)");
  EXPECT_THAT(Lines(outcome.output),
              ElementsAre("[]", "[]", HasSubstr("name"), "hub:8080,fog,,embedded,,"))
      << outcome.errors;
}

TEST(Drop, StopsAQueryAndFreesItsName) {
  Cluster cluster;
  cluster.StartWorker("cloud");
  const FileDescriptor pipe = cluster.folder().MakePipe("pipe");
  const auto submit = [&](const std::string& script) {
    return cluster.Nebuli({"submit", "-e", script});
  };
  const std::string query = "SELECT n FROM s INTO File(file_path = 'out.csv')";
  ASSERT_EQ(submit("CREATE LOGICAL SOURCE s(n INT32);"
                   "CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 'pipe');" +
                   query)
                .status,
            0);
  EXPECT_EQ(submit("DROP QUERY 1; DROP LOGICAL SOURCE s; DROP SINK none").status, 1);
  const Outcome replaced = submit(absl::StrCat("SHOW QUERIES; DROP QUERY 1; SHOW QUERIES;", query,
                                               " SET(name = 'query_1'); SHOW QUERIES"));
  EXPECT_THAT(replaced.output, ContainsRegex("query_1,running.*query_1,stopped.*query_1,running"));
  EXPECT_THAT(replaced.errors, HasSubstr("query_1 stopped"));
  EXPECT_EQ(submit("DROP QUERY WHERE ID = 'query_1'").status, 0);
  EXPECT_EQ(cluster.StatusOf("query_1")["state"].text(), "stopped");
  EXPECT_EQ(submit(query + " SET(name = 'brief'); DROP QUERY brief").status, 0);
  EXPECT_EQ(cluster.StatusOf("brief")["state"].text(), "stopped");
}

TEST(Explain, GivesThreeStagesAndRunsNothing) {
  const std::string query = "SELECT id FROM pump WHERE id > 1 INTO alarms";
  const Outcome outcome = RunAfterDefinitions("EXPLAIN " + query + "; SHOW QUERIES FORMAT JSON");
  EXPECT_THAT(outcome.output, ContainsRegex("Initial plan:.*Filter.*Union.*Optimized plan:.*Union.*"
                                            "Filter.*On .::1.:8080:.*On hub:8080:"));
  EXPECT_EQ(outcome.output, RunAfterDefinitions(query, "explain").output + "[]\n");
  EXPECT_EQ(outcome.output, RunAfterDefinitions("EXPLAIN " + query, "explain").output + "[]\n");
}

TEST(Statements, NameTheirMistakes) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"SHOW SINK", ":1:6: Unexpected `SINK`. Did you mean `SINKS`?"},
      {"SHOW SINKS WHERE nmae = 'x'", ":1:18: Unknown column `nmae`. Did you mean `name`?"},
      {"SHOW QUERIES WHERE stat = 'x'", "Did you mean `state`?"},
      {"SHOW SINKS FORMAT XML", "Expected `TEXT` or `JSON`"},
      {"SHOW PHYSICAL SOURCES FOR pumps", "Did you mean `pump`?"},
      {"SHOW SINKS; DROP SINK alarm", ":1:23: Unknown sink `alarm`. Did you mean `alarms`?"},
      {"DROP SINK alarms; SELECT id FROM pump INTO alarms", "Unknown sink `alarms`"},
      {"DROP SINK WHERE ID = 1", "Expected `NAME`"},
      {"DROP PHYSICAL SOURCE pump", "dropped by its id"},
      {"DROP PHYSICAL SOURCE 3", "There is no physical source 3"},
      {"DROP QUERY WHERE ID = 'x'", "There is no query 'x'"},
      {"DROP MODEL wear", "Unknown model `wear`"},
      {"DROP WORKER 'hub:8080'", "is needed by the worker `[::1]:8080`"},
      {"DROP WORKER '[::1]:8080'", "is needed by physical source 1 of `pump`"},
      {"CREATE MODEL wear('wear.onnx') INPUT(a FLOAT32) OUTPUT(b FLOAT32)", "wear.onnx"},
      {"CREATE WORKER 'w' SET('nine' AS DATA)", ":1:23: 'nine' is not an address"},
      {"CREATE WORKER 'w' SET(-1 AS CAPACITY)", "`capacity` takes a whole number"},
      {"EXPLAIN SHOW SINKS", ":1:9: "},
  };
  for (const auto& [statement, message] : cases) {
    const Outcome outcome = RunAfterDefinitions(statement);
    EXPECT_EQ(outcome.status, 1) << statement;
    EXPECT_EQ(outcome.output, "");
    EXPECT_THAT(outcome.errors, HasSubstr(message));
  }
}

}  // namespace
}  // namespace nes::test
