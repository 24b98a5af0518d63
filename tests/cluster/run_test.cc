// `nebuli run`, in what SQL files cannot express.
#include <csignal>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"

#include "tests/support/json.h"
#include "tests/support/process.h"
#include "tests/support/status_assertions.h"

namespace nes::test {
namespace {

using testing::HasSubstr;

std::string Reading(const std::string& path, const std::string& query) {
  return absl::StrCat("CREATE LOGICAL SOURCE s(ts INT64 NOT NULL, n INT64 NOT NULL);",
                      "CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = '", path, "');",
                      query);
}

std::string Repeat(absl::string_view text, size_t count) {
  std::string repeated;
  for (size_t index = 0; index < count; ++index) absl::StrAppend(&repeated, text);
  return repeated;
}

TEST(Run, GivesTheRowsThatTheReadmeShows) {
  const Outcome outcome = Process("examples/freezers", {"nebuli", "run", "warm_hours.sql"}).Wait();
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  ASSERT_EQ(Lines(outcome.output).size(), 5);
  const std::string readme = ReadFile("README.md");
  for (const std::string& line : Lines(outcome.output)) {
    EXPECT_THAT(readme, testing::ContainsRegex(absl::StrReplaceAll(line, {{",", " +"}})));
  }
}

TEST(Run, DeliversWhatWasReadOnCtrlC) {
  const Folder folder;
  const FileDescriptor pipe = folder.MakePipe("pipe");
  Process run(folder.path(), {"nebuli", "run", "--stats", "stats.json", "-e",
                              Reading("pipe", "SELECT n FROM s INTO File(file_path = 'out.csv')")});
  ASSERT_OK(WriteAll(pipe.number(), "0,1\n0,2\n0,3 is not whole yet", "the pipe"));
  ASSERT_TRUE(Eventually([&] { return folder.Read("out.csv") == "n\n1\n2\n"; }));
  run.Signal(SIGINT);
  const Outcome outcome = run.Wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.errors, "query_1 stopped: 2 rows in, 2 out.\n");
  EXPECT_EQ(Json(folder.Read("stats.json"))["queries"].elements().at(0)["state"].text(), "stopped");
}

TEST(Run, EndsQuietlyWhenItsReaderLeaves) {
  const Folder folder;
  folder.Write("query.sql", Reading("/dev/stdin", "SELECT n FROM s"));
  const Outcome outcome =
      RunToEnd(folder, {"sh", "-c", "yes 0,7 | (nebuli run query.sql; echo $? >status) | head -2"});
  EXPECT_EQ(outcome.output, "n\n7\n");
  EXPECT_EQ(folder.Read("status"), "0\n") << outcome.errors;
}

TEST(Run, EndsOnCtrlCThoughNothingReadsItsSink) {
  const Folder folder;
  const FileDescriptor unread = folder.MakePipe("unread");
  folder.Write("data.csv", Repeat("0,1234567\n", 100'000));
  Process run(folder.path(), {"nebuli", "run", "-e", Reading("data.csv", R"(
      SELECT n FROM s INTO File(file_path = 'unread');
      SELECT COUNT(*) AS n FROM s WINDOW TUMBLING(ts, SIZE 1 SEC))"),
                              "--threads", "2"});
  ASSERT_TRUE(Eventually([&] { return run.output() == "n\n100000\n"; }));
  run.Signal(SIGINT);
  const Outcome outcome = run.Wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.errors, HasSubstr("rows on their way were dropped"));
}

TEST(Run, RefusesToReadOnePipeInTwoWays) {
  const Folder folder;
  const FileDescriptor pipe = folder.MakePipe("pipe");
  const Outcome outcome = RunToEnd(
      folder,
      {"nebuli", "run", "-e",
       Reading("pipe",
               "SELECT n FROM s; SELECT * FROM File(file_path = 'pipe', SCHEMA(line VARSIZED))")});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, HasSubstr("'pipe' is a pipe that is being read already"));
}

TEST(Run, PrintsQueriesInTurnWithoutHoldingBackTheLaterOne) {
  const Folder folder;
  FileDescriptor first = folder.MakePipe("first");
  FileDescriptor second = folder.MakePipe("second");
  Process run(folder.path(), {"nebuli", "run", "-e", Reading("first", R"(
      CREATE LOGICAL SOURCE t(word TEXT);
      CREATE PHYSICAL SOURCE FOR t TYPE File SET(file_path = 'second');
      SELECT n FROM s; SELECT word FROM t)")});
  const std::string flood = Repeat(std::string(999, 'x') + "\n", 30'000);
  ASSERT_OK(WriteAll(second.number(), flood, "the pipe"));
  ASSERT_OK(WriteAll(first.number(), "0,1\n", "the pipe"));
  first = FileDescriptor();
  second = FileDescriptor();
  EXPECT_TRUE(run.Wait().output == "n\n1\nword\n" + flood);
}

TEST(Run, NeverOverwritesItsOwnInput) {
  const Folder folder;
  folder.Write("data.csv", "0,1\n");
  const Outcome outcome = RunToEnd(
      folder, {"nebuli", "run", "-e",
               Reading("data.csv", "SELECT n FROM s INTO File(file_path = './data.csv')")});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, HasSubstr("is in use"));
  const std::string script = Reading("data.csv", "SELECT n FROM s");
  folder.Write("query.sql", script);
  for (const char* victim : {"data.csv", "query.sql"}) {
    EXPECT_EQ(RunToEnd(folder, {"nebuli", "run", "query.sql", "--stats", victim}).status, 1);
  }
  EXPECT_EQ(folder.Read("query.sql"), script);
  EXPECT_EQ(folder.Read("data.csv"), "0,1\n");
}

TEST(Run, AppendsWithoutASecondHeaderAndPicksTheFormatByTheEnding) {
  const Folder folder;
  folder.Write("data.csv", "0,1\n");
  folder.Write("query.sql", Reading("data.csv", R"(
      SELECT n FROM s INTO File(file_path = 'log.csv', append = TRUE);
      SELECT n FROM s INTO File(file_path = 'last.jsonl'))"));
  for (int round = 0; round < 2; ++round) {
    ASSERT_EQ(RunToEnd(folder, {"nebuli", "run", "query.sql"}).status, 0);
  }
  EXPECT_EQ(folder.Read("log.csv"), "n\n1\n1\n");
  EXPECT_EQ(folder.Read("last.jsonl"), "{\"n\":1}\n");
}

TEST(Run, AppendsOnALineOfItsOwnAndOnlyUnderTheSameHeader) {
  const Folder folder;
  folder.Write("data.csv", "0,1\n");
  const Arguments append = {
      "nebuli", "run", "-e",
      Reading("data.csv", "SELECT n FROM s INTO File(file_path = 'log.csv', append = TRUE)")};
  folder.Write("log.csv", "n\n7");
  EXPECT_EQ(RunToEnd(folder, append).status, 0);
  EXPECT_EQ(folder.Read("log.csv"), "n\n7\n1\n");
  folder.Write("log.csv", "name\nx\n");
  EXPECT_THAT(RunToEnd(folder, append).errors,
              HasSubstr("does not begin with this query's header"));
  EXPECT_EQ(folder.Read("log.csv"), "name\nx\n");
}

// Rows are 32 bytes, so that 32768 of them make one step of the watermark.
TEST(Run, JudgesLatenessInALargeFileByPositionAlone) {
  constexpr int kRowsPerStep = 32768;
  std::string text;
  for (int row = 0; row < 18 * kRowsPerStep; ++row) {
    const bool straggles = row == (17 * kRowsPerStep) - 1 || row == 17 * kRowsPerStep;
    absl::StrAppendFormat(&text, "%015d,%015d\n", straggles ? 0 : row, 1);
  }
  const Folder folder;
  folder.Write("large.csv", text);
  folder.Write("query.sql", Reading("large.csv", R"(
      SELECT SUM(n) AS total FROM s WHERE ts < 1000 WINDOW TUMBLING(ts, SIZE 1 SEC))"));
  for (const Arguments& flags : {Arguments{"1", "262144"}, Arguments{"4", "4096"}}) {
    const Outcome outcome = RunToEnd(
        folder, {"nebuli", "run", "query.sql", "--threads", flags[0], "--block-size", flags[1]});
    EXPECT_EQ(outcome.output, "total\n1001\n");
    EXPECT_THAT(outcome.errors, HasSubstr("large.csv: 1 row came too late"));
    EXPECT_THAT(outcome.errors, HasSubstr("max_delay = '32 SEC'"));
  }
}

TEST(Run, AggregatesManyKeysAcrossThreads) {
  constexpr int kKeys = 200'000;
  std::string text;
  for (int row = 0; row < 3 * kKeys; ++row)
    absl::StrAppend(&text, row / kKeys, ",", row % kKeys, "\n");
  const Folder folder;
  folder.Write("keys.csv", text);
  const Outcome outcome =
      RunToEnd(folder, {"nebuli", "run", "--threads", "3", "-e", Reading("keys.csv", R"(
      SELECT COUNT(*) AS groups, MIN(total) AS least, MAX(total) AS most, SUM(n) AS keys
      FROM (SELECT start, n, SUM(ts + 1) AS total FROM s GROUP BY n WINDOW TUMBLING(ts, SIZE 1 SEC))
      WINDOW TUMBLING(start, SIZE 1 SEC))")});
  EXPECT_EQ(outcome.output, "groups,least,most,keys\n200000,6,6,19999900000\n") << outcome.errors;
}

// Compiled naively, each of these takes many minutes or gigabytes, and the test would time out.
TEST(Run, CopesWithWhatIsJustWithinItsLimits) {
  const Folder folder;
  folder.Write("data.csv", "1,4000\n1,5000\n");
  std::string numbers = "0";
  std::string texts = "'0'";
  for (int number = 1; number < 4900; ++number) {
    absl::StrAppend(&numbers, ",", number);
    absl::StrAppend(&texts, ",'", number, "'");
  }
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"SELECT n FROM s WHERE n IN (" + numbers + ")", "n\n4000\n"},
      {"SELECT n FROM s WHERE CASE WHEN n > 4000 THEN '7' END IN (" + texts + ")", "n\n5000\n"},
      {Repeat("SELECT ts + ts AS ts, n FROM (", 60) + "SELECT * FROM s" +
           Repeat(") WHERE n > 4000 AND ts > 0", 60),
       "ts,n\n1152921504606846976,5000\n"},
  };
  for (const auto& [query, output] : cases) {
    folder.Write("query.sql", Reading("data.csv", query));
    const Outcome outcome = RunToEnd(folder, {"nebuli", "run", "query.sql"});
    EXPECT_EQ(outcome.output, output) << outcome.errors;
  }
}

TEST(Run, RefusesWhatIsPastItsLimits) {
  const Folder folder;
  folder.Write("endless.csv", "1,\"" + std::string(size_t{17} << 20, 'x') + "\n1,2\n" +
                                  std::string(size_t{1} << 20, '\n'));
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"SELECT n FROM s", "endless.csv:1: A record is longer than 16 MiB"},
      {"SELECT " + Repeat("(", 100'000), "may be nested 100 deep"},
      {"SELECT " + Repeat("NOT ", 100'000), "may be nested 100 deep"},
      {Repeat("SELECT * FROM (", 100'000), "may be nested 100 deep"},
      {"SELECT n" + Repeat(" + n", 100'000), "An expression may have 5000 terms"},
      {"SELECT " + Repeat("(", 40) + "n" + Repeat(" BETWEEN 1 AND 2)", 40), "5000 terms"},
      {Repeat(" ", size_t{9} << 20), "A script may have 8 MiB"},
  };
  for (const auto& [query, message] : cases) {
    folder.Write("query.sql", Reading("endless.csv", query));
    const Outcome outcome = RunToEnd(folder, {"nebuli", "run", "query.sql"});
    EXPECT_EQ(outcome.status, 1) << message;
    EXPECT_THAT(outcome.errors, HasSubstr(message));
  }
}

TEST(Run, NamesMistakesOnTheCommandLine) {
  const Folder folder;
  folder.Write("query.sql", "");
  const std::vector<std::pair<Arguments, std::string>> cases = {
      {{"sh", "-c", "nebuli <&-"}, "Standard input is closed"},
      {{"nebuli", "rnu", "query.sql"}, "Did you mean `run`?"},
      {{"nebuli", "run"}, "Name a file of SQL"},
      {{"nebuli", "run", "qeury.sql"}, "Did you mean `query.sql`?"},
      {{"nebuli", "run", "SELECT 1"}, "put -e before it"},
      {{"nebuli", "run", "query.sql", "--thread", "2"}, "Did you mean `--threads`?"},
      {{"nebuli", "run", "query.sql", "--placement", "fgo"}, "Did you mean `fog`?"},
  };
  for (const auto& [command, message] : cases) {
    const Outcome outcome = RunToEnd(folder, command);
    EXPECT_EQ(outcome.status, 1) << message;
    EXPECT_EQ(outcome.output, "");
    EXPECT_THAT(outcome.errors, HasSubstr(message));
  }
}

}  // namespace
}  // namespace nes::test
