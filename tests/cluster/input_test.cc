// Inference, rejects, replays and limits in `nebuli`, on inputs too large or too slow for a SQL
// test.
#include <array>
#include <csignal>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"

#include "tests/support/process.h"
#include "tests/support/send.h"
#include "tests/support/tcp_server.h"

namespace nes::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class InputTest : public testing::Test {
 protected:
  static Arguments Running(const std::string& sql) { return {"nebuli", "run", "-e", sql}; }
  Outcome Run(const std::string& sql) const { return RunToEnd(folder, Running(sql)); }

  // More than inference sees.
  static std::string Many(const std::string& line) {
    std::string lines;
    while (lines.size() < size_t{1100} << 10) lines += line;
    return lines;
  }

  static bool Shows(const Process& process, const std::string& output) {
    return Eventually([&] { return process.output() == output; });
  }

  const Folder folder;
};

TEST_F(InputTest, ALaterValueThatContradictsItsTypeFailsTheQuery) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"1", "1.5", "INT64. Declare it as FLOAT64"},
      {"1", "007", "INT64. Declare it as TEXT"},
      {"1", "0x1F", "INT64. Declare it as TEXT"},
      {"1", "n/e", "INT64. Declare it as TEXT"},
      {"1.5", "9007199254740993", "FLOAT64. Declare it as TEXT"},
      {"true", "maybe", "BOOLEAN. Declare it as TEXT"},
      {"2026-03-01", "soon", "TIMESTAMP. Declare it as TEXT"},
  };
  for (const auto& [usual, other, remedy] : cases) {
    folder.Write("in.csv",
                 absl::StrCat("x,pad\n", Many(usual + ",                a\n"), other, ",a\n"));
    const Outcome outcome = Run("SELECT COUNT(x) FROM 'in.csv'");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.errors, HasSubstr(absl::StrCat("`x` has '", other,
                                                       "', but its first rows made it ", remedy)));
  }
}

TEST_F(InputTest, ALaterKeyIsReported) {
  for (const std::string last : {R"({"a":{"b":1},"c":2})", R"({"a":7})"}) {
    folder.Write("in.json", Many("{\"a\":{\"b\":1}}\n") + last);
    const Outcome outcome = Run("SELECT MAX(a.b) AS most FROM 'in.json'");
    EXPECT_EQ(outcome.output, "most\n1\n");
    EXPECT_THAT(outcome.errors, HasSubstr("has values that no column reads"));
  }
}

TEST_F(InputTest, WhatDescribePrintsIsAScript) {
  folder.Write("it's.csv", "Title\n\nDay;\"kWh \"\"net\"\"\";end\n24.12.2026;1,5;\"a\n--b\"\n");
  const Outcome described =
      RunToEnd(folder, {"nebuli", "describe", "it's.csv", "--set", "time_zone=Europe/Berlin"});
  EXPECT_THAT(described.output,
              AllOf(HasSubstr("skip_rows = 2"), HasSubstr("-- 2026-12-23T23:00:00Z")))
      << described.errors;
  EXPECT_EQ(Run(described.output + "SELECT * FROM it_s").output,
            "Day,\"kWh \"\"net\"\"\",end\n2026-12-23T23:00:00Z,1.5,\"a\n--b\"\n");
}

TEST_F(InputTest, ExplainShowsWhatWasDetected) {
  folder.Write("in.csv", "ts;x\r12/24/2026;1,5\r");
  const Outcome outcome = RunToEnd(
      folder, {"nebuli", "explain", "-e",
               "SELECT * FROM File(file_path = 'in.csv', SCHEMA(ts TIMESTAMP, x DOUBLE))"});
  EXPECT_THAT(
      outcome.output,
      HasSubstr("'in.csv' on local: encoding = 'utf-8', field_delimiter = ';', tuple_delimiter = "
                "'\\r', header = TRUE, decimal_mark = ',', time_format = '%m/%d/%Y' for `ts`\n"));
}

TEST_F(InputTest, InferenceLosesNoRowOfAConnection) {
  const TcpServer server;
  server.Listen();
  Process nebuli(
      folder.path(),
      Running(absl::StrCat("SELECT n + 1 AS m FROM TCP(socket_host = '127.0.0.1', socket_port = ",
                           server.port(), ")")));
  const FileDescriptor peer = server.Accept();
  Send(peer, "{\"n\":1}\n{\"n\"");
  ASSERT_TRUE(Shows(nebuli, "m\n2\n")) << nebuli.errors();
  Send(peer, ":2}\n");
  EXPECT_TRUE(Shows(nebuli, "m\n2\n3\n"));
}

TEST_F(InputTest, AnUnclosedQuoteOrAnEndlessRecordCostsALiveSourceOneRecord) {
  FileDescriptor pipe = folder.MakePipe("pipe");
  Process nebuli(folder.path(),
                 Running("SELECT id FROM File(file_path = 'pipe', SCHEMA(id INT, note TEXT))"));
  Send(pipe, "1,a\n2,\"open\n3,b\n");
  ASSERT_TRUE(Shows(nebuli, "id\n1\n3\n"));
  Send(pipe, "4," + std::string(size_t{17} << 20, 'x') + "5,c\n6,d\n");
  ASSERT_TRUE(Shows(nebuli, "id\n1\n3\n6\n"));
  pipe = {};
  EXPECT_THAT(nebuli.Wait().errors, AllOf(HasSubstr("2 bad records skipped, first on line 2"),
                                          HasSubstr("Line 4: A record is longer than 16 MiB.")));
}

TEST_F(InputTest, AHeaderMayComeAfterALiveSourcesNoise) {
  FileDescriptor pipe = folder.MakePipe("pipe");
  Process nebuli(folder.path(), Running("SELECT * FROM File(file_path = 'pipe', SCHEMA(a INT, b "
                                        "INT), rejects = 'rejects.json')"));
  Send(pipe, "booting\n");
  ASSERT_TRUE(
      Eventually([&] { return absl::StrContains(folder.Read("rejects.json"), "booting"); }));
  Send(pipe, "b;a\n1;2\n");
  EXPECT_TRUE(Shows(nebuli, "a,b\n2,1\n"));
}

TEST_F(InputTest, ARotatedFileKeepsTheOrderOfTheLastHeader) {
  folder.Write("log.csv", "b,a\n1,2\n");
  Process nebuli(
      folder.path(),
      Running("SELECT * FROM File(file_path = 'log.csv', follow = TRUE, SCHEMA(a INT, b INT))"));
  ASSERT_TRUE(Shows(nebuli, "a,b\n2,1\n"));
  folder.Write("log.csv", "3,4\n");
  EXPECT_TRUE(Shows(nebuli, "a,b\n2,1\n4,3\n")) << nebuli.output();
}

TEST_F(InputTest, FollowedSamplesKeepTheirZerosAndStartAnewInEachFile) {
  using std::string_literals::operator""s;
  const std::string header =
      "RIFF\0\0\0\0WAVEfmt \x10\0\0\0\1\0\1\0\1\0\0\0\2\0\0\0\2\0\x10\0data\2\0\0\0"s;
  for (const std::string& start : {""s, header}) {
    folder.Write("in.pcm", start + "\0\1"s);
    Process nebuli(
        folder.path(),
        Running("SELECT * FROM File(file_path = 'in.pcm', follow = TRUE, SCHEMA(x INT16))"));
    ASSERT_TRUE(Shows(nebuli, "x\n256\n")) << nebuli.output();
    folder.Write("in.pcm", start + "\0\2"s);
    EXPECT_TRUE(Shows(nebuli, "x\n256\n512\n")) << nebuli.output();
  }
}

TEST_F(InputTest, FollowedFilesAreInferredTogether) {
  folder.Write("empty.csv", "");
  for (int file = 0; file < 40; ++file)
    folder.Write(absl::StrCat(file, ".csv"), absl::StrCat("n\n", file, "\n"));
  EXPECT_EQ(
      Run("SELECT n FROM File(file_path = '*.csv', follow = TRUE) WHERE n = 39 LIMIT 1").output,
      "n\n39\n");
}

TEST_F(InputTest, RejectsHoldBadLateAndFutureRecords) {
  folder.Write("in.csv", "ts,n\n5000,1\nx,\"2\"\n10,3\n99999999999999,4\n");
  const std::string query =
      "SELECT COUNT(*) AS n FROM File(file_path = 'in.csv', SCHEMA(ts BIGINT NOT NULL, n INT), "
      "rows_per_second = 1000, max_clock_skew = '1 DAY', rejects = 'out.json'$0) WINDOW "
      "TUMBLING(ts, SIZE 1 SEC)";
  EXPECT_EQ(Run(absl::Substitute(query, "")).output, "n\n1\n");
  EXPECT_EQ(
      Run("SELECT source, line, kind, record, LENGTH(reason) > 20 AS has_reason FROM 'out.json'")
          .output,
      "source,line,kind,record,has_reason\nin.csv,3,bad,\"x,\"\"2\"\"\",true\nin.csv,4,late,\"10,"
      "3\",true\nin.csv,5,future,\"99999999999999,4\",true\n");

  EXPECT_THAT(Run(absl::Substitute(query, ", rejects_size = 250")).errors,
              HasSubstr("'out.json' is full"));
  EXPECT_THAT(Lines(folder.Read("out.json")), ElementsAre(HasSubstr(R"("line":3)")));
}

TEST_F(InputTest, RejectsNeverOverwriteTheInput) {
  folder.Write("in.csv", "n\n1\n");
  EXPECT_THAT(Run("SELECT * FROM File(file_path = 'in.csv', rejects = './in.csv')").errors,
              HasSubstr("is in use"));
  EXPECT_EQ(folder.Read("in.csv"), "n\n1\n");
}

// At this speed a minute takes 10 ms, and a year longer than any test.
TEST_F(InputTest, TheFilesOfAReplayShareOneTimeLine) {
  folder.Write(
      "a.csv",
      "ts;n\n01.03.2026 10:00;1\n01.03.2026 10:02;2\n01.03.2026 10:01;3\n01.03.2027 10:00;4\n");
  folder.Write("b.csv", "ts;n\n01.03.2028 10:00;5\n");
  Process nebuli(folder.path(),
                 Running("SELECT n FROM File(file_path = '*.csv', replay_speed = 6000)"));
  EXPECT_TRUE(Shows(nebuli, "n\n1\n2\n3\n")) << nebuli.errors();
  nebuli.Signal(SIGINT);
  EXPECT_EQ(nebuli.Wait().output, "n\n1\n2\n3\n");
}

TEST_F(InputTest, DataPastALimitIsRefused) {
  folder.Write("wide.csv", Many("1,").substr(0, 4002) + "1\n");
  EXPECT_THAT(Run("SELECT * FROM 'wide.csv'").errors, HasSubstr("more than 2000 columns"));
  folder.Write("deep.json", "{\"a\":" + std::string(200, '[') + std::string(200, ']') + "}\n");
  EXPECT_THAT(Run("SELECT * FROM 'deep.json'").errors, HasSubstr("nests deeper than 128 levels"));
  folder.Write("long.csv", "a,b\n1,2\n3,\"" + std::string(size_t{17} << 20, '\n'));
  EXPECT_THAT(Run("SELECT * FROM 'long.csv'").errors,
              HasSubstr("long.csv:3: A record is longer than 16 MiB."));
}

TEST_F(InputTest, NeitherTheScriptNorAFollowedFileIsReadTwice) {
  EXPECT_THAT(RunToEnd(folder, {"sh", "-c", "echo \"SELECT * FROM '-'\" | nebuli run -"}).errors,
              HasSubstr("Standard input carries the SQL"));
  EXPECT_THAT(Run("SELECT * FROM File(file_path = 'a.csv', follow = TRUE, SCHEMA(n INT)) INTO "
                  "File(file_path = './a.csv')")
                  .errors,
              HasSubstr("which it follows"));
}

}  // namespace
}  // namespace nes::test
