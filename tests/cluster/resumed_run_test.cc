// `nebuli run --data-dir` is killed again and again, and gives what one whole run gives.
#include <csignal>
#include <filesystem>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"

#include "tests/support/json.h"
#include "tests/support/process.h"

namespace nes::test {
namespace {

using testing::HasSubstr;

constexpr int kRows = 40'000;

constexpr const char* kSetup = R"(
  CREATE WORKER 'cloud'; CREATE WORKER 'edge' SET(downstream = 'cloud');
  CREATE LOGICAL SOURCE s(ts INT64, id INT32, v INT64, note VARSIZED);
  CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 'in.csv', host = 'edge', rows_per_second = 20000);
)";

const std::map<std::string, std::string> kQueries = {
    {"rows.csv", "SELECT * FROM s"},
    {"packed.csv.gz", "SELECT ts, note FROM s WHERE v > 50"},
    {"tumbling.csv",
     "SELECT start, id, MEDIAN(v), MAX(note) FROM s GROUP BY id WINDOW TUMBLING(ts, SIZE 7 SEC)"},
    {"top.csv",
     "SELECT start, id, SUM(v) FROM s GROUP BY id WINDOW SLIDING(ts, SIZE 9 SEC, ADVANCE BY 1 SEC) "
     "ORDER BY SUM(v) DESC, id LIMIT 2"},
    {"sessions.csv",
     "SELECT start, end, id, SUM(v) FROM s WHERE v > 70 GROUP BY id WINDOW SESSION(ts, GAP 60 MS)"},
    {"counted.csv",
     "SELECT start, id, SUM(v) FROM s GROUP BY id WINDOW SLIDING(ts, SIZE 30 ROWS, ADVANCE BY 12 "
     "ROWS)"},
    {"alarms.csv",
     "SELECT start, end, id FROM s GROUP BY id WINDOW THRESHOLD(ts, v > 50, FOR 60 MS, UNTIL v < "
     "10, EMIT ON OPEN)"},
    {"lagged.csv", "SELECT ts, LAG(v, 3) OVER (PARTITION BY id ORDER BY ts) FROM s"},
    {"joined.csv",
     "SELECT start, a.ts, b.ts FROM (SELECT * FROM s WHERE v > 97) a LEFT JOIN "
     "(SELECT * FROM s WHERE v < 2) b ON a.id = b.id WINDOW TUMBLING(ts, SIZE 3 SEC)"},
    {"limited.csv", "SELECT ts FROM s LIMIT 25000"},
    {"generated.csv",
     "SELECT * FROM Generator(generator_schema = 'SEQUENCE UINT64 0 30000 1', "
     "stop_generator_when_sequence_finishes = 'ALL', "
     "generator_rate_config = 'emit_rate 15000', SCHEMA(n UINT64 NOT NULL) AS "
     "\"SOURCE\".\"SCHEMA\")"},
};

void WriteScript(const Folder& folder) {
  std::string rows;
  for (int64_t row = 0; row < kRows; ++row)
    absl::StrAppend(&rows, row, ",", row % 13, ",", row * row % 101, ",\"n\n", row % 7, "\"\n");
  folder.Write("in.csv", rows);
  std::string script = kSetup;
  for (const auto& [file, select] : kQueries)
    absl::SubstituteAndAppend(&script, "$0 INTO File(file_path = '$1');", select, file);
  folder.Write("script.sql", script + "SELECT * FROM s INTO Checksum(file_path = 'checksum.csv');");
}

std::vector<std::string> RowsIn(const Folder& folder, const std::string& file) {
  return SortedLines(RunToEnd(folder, {"gzip", "-dcf", file}).output);
}

// Until it has written that much, or has ended.
void RunAndKill(const Folder& folder, const Arguments& command, const std::string& file,
                size_t bytes) {
  Process run(folder.path(), command);
  ASSERT_TRUE(Eventually([&] {
    std::error_code missing;
    const uintmax_t size = std::filesystem::file_size(folder.path() / file, missing);
    return run.has_ended() || (!missing && size >= bytes);
  }));
  run.Signal(SIGKILL);
  const Outcome outcome = run.Wait();
  EXPECT_THAT(outcome.status, testing::AnyOf(0, 128 + SIGKILL)) << outcome.errors;
}

TEST(ResumedRun, EveryKindOfOperatorGoesOnUnderOtherThreads) {
  const Folder whole;
  const Folder resumed;
  WriteScript(whole);
  WriteScript(resumed);
  const Outcome reference = RunToEnd(whole, {"nebuli", "run", "script.sql"});
  ASSERT_EQ(reference.status, 0) << reference.errors;
  Arguments command = {"nebuli",    "run", "script.sql", "--data-dir", "d", "--stats", "stats",
                       "--threads", ""};
  constexpr size_t kKills = 4;
  for (size_t kill = 1; kill <= kKills; ++kill) {
    command.back() = absl::StrCat(1 + (kill % 3));
    RunAndKill(resumed, command, "rows.csv", whole.Read("rows.csv").size() * kill / (kKills + 1));
  }
  const Outcome last = RunToEnd(resumed, command);
  ASSERT_EQ(last.status, 0) << last.errors;
  for (const auto& [file, select] : kQueries) {
    EXPECT_GT(RowsIn(whole, file).size(), 2) << file;
    EXPECT_TRUE(RowsIn(resumed, file) == RowsIn(whole, file)) << file;
  }
  EXPECT_EQ(resumed.Read("checksum.csv"), whole.Read("checksum.csv"));
  const Json total = Json(resumed.Read("stats"))["queries"].elements().back();
  EXPECT_EQ(total["rows_in"].number(), kRows);
  EXPECT_EQ(total["rows_out"].number(), kRows);
}

TEST(ResumedRun, RefusesAnotherScriptOrAChangedInputAndKeepsItsData) {
  const Folder folder;
  const std::string rows = "n\n1\n2\n3\n";
  folder.Write("in.csv", rows);
  folder.Write("out.csv", "n\n0\n");
  const std::string query =
      "SELECT * FROM File(file_path = 'in.csv', rows_per_second = 1) "
      "INTO File(file_path = 'out.csv', append = TRUE)";
  const Arguments command = {"nebuli", "run", "--data-dir", "d", "-e", query};
  RunAndKill(folder, command, "out.csv", 5);
  EXPECT_THAT(
      RunToEnd(folder, {"nebuli", "run", "--data-dir", "d", "-e", "SELECT * FROM 'in.csv'"}).errors,
      HasSubstr("an interrupted run of another script"));
  folder.Write("in.csv", "n\n7\n8\n9\n");
  EXPECT_THAT(RunToEnd(folder, command).errors, HasSubstr("The file has changed"));
  folder.Write("in.csv", rows);
  EXPECT_EQ(RunToEnd(folder, command).status, 0);
  EXPECT_EQ(folder.Read("out.csv"), "n\n0\n1\n2\n3\n");
}

TEST(ResumedRun, LeavesAnotherOutputFileAloneAndKeepsItsData) {
  const Folder folder;
  folder.Write("in.csv", "n\n1\n2\n3\n");
  const std::string query =
      "SELECT * FROM File(file_path = 'in.csv', rows_per_second = 1) INTO File(file_path = "
      "'out.csv')";
  const Arguments command = {"nebuli", "run", "--data-dir", "d", "-e", query};
  RunAndKill(folder, command, "out.csv", 3);
  const std::string own = folder.Read("out.csv");
  for (const char* other : {"", "a longer file, and none of the query's\n"}) {
    folder.Write("out.csv", other);
    EXPECT_THAT(RunToEnd(folder, command).errors, HasSubstr("Put that file back"));
    EXPECT_EQ(folder.Read("out.csv"), other);
  }
  folder.Write("out.csv", own);
  EXPECT_EQ(RunToEnd(folder, command).status, 0);
  EXPECT_EQ(folder.Read("out.csv"), "n\n1\n2\n3\n");
}

// The first cut after a restart comes before every input has had a turn.
TEST(ResumedRun, AnInputThatHasEndedStaysSoThroughAnEarlyCut) {
  const Folder folder;
  std::string script = "CREATE LOGICAL SOURCE s(n INT64);";
  for (int file = 0; file < 8; ++file) {
    folder.Write(absl::StrCat(file, ".csv"), "1\n");
    absl::SubstituteAndAppend(
        &script, "CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = '$0.csv');", file);
  }
  script += "SELECT SUM(n) AS total FROM s INTO File(file_path = 'out')";
  const Arguments command = {"nebuli", "run", "--data-dir", "d", "--threads", "1", "-e", script};
  for (const char* commits : {"6", "1"}) {
    Arguments crashing = command;
    crashing.insert(crashing.end(), {"--crash-after", commits});
    ASSERT_EQ(RunToEnd(folder, crashing).status, 128 + SIGKILL);
  }
  EXPECT_EQ(RunToEnd(folder, command).status, 0);
  EXPECT_EQ(folder.Read("out"), "total\n8\n");
}

}  // namespace
}  // namespace nes::test
