// Sources and sinks in `nebuli run`, in what SQL files cannot express.
#include <csignal>
#include <set>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"

#include "tests/support/json.h"
#include "tests/support/process.h"
#include "tests/support/status_assertions.h"
#include "tests/support/tcp_server.h"

namespace nes::test {
namespace {

using testing::HasSubstr;

Arguments Running(const std::string& columns, const std::string& source, const std::string& sink) {
  return {"nebuli",
          "run",
          "--stats",
          "stats.json",
          "-e",
          absl::StrCat("CREATE LOGICAL SOURCE s(", columns, "); CREATE PHYSICAL SOURCE FOR s TYPE ",
                       source, "; SELECT * FROM s INTO ", sink)};
}

Arguments ReadingFrom(const TcpServer& server, const std::string& options) {
  return Running("n INT64 NOT NULL",
                 absl::StrCat("TCP SET(socket_host = '127.0.0.1', socket_port = ", server.port(),
                              options, ")"),
                 "Print()");
}

TEST(TcpSource, PassesRowsOnAtOnceAndEndsWithTheConnection) {
  const Folder folder;
  const TcpServer server;
  server.Listen();
  Process run(folder.path(), ReadingFrom(server, R"(, 'AF_INET' AS "SOURCE".SOCKET_DOMAIN,
      'SOCK_STREAM' AS "SOURCE".SOCKET_TYPE, 0 AS "SOURCE".FLUSH_INTERVAL_MS, format = 'JSON',
      1024 AS "SOURCE".SOCKET_BUFFER_SIZE, '\n' AS "SOURCE".TUPLE_DELIMITER,
      '\n' AS INPUT_FORMATTER.TUPLE_DELIMITER)"));
  {
    const FileDescriptor client = server.Accept();
    ASSERT_OK(WriteAll(client.number(), "{\"n\":1}\nnoise\n{\"n\":2", "the client"));
    ASSERT_TRUE(Eventually([&] { return run.output() == "1\n"; }));
    ASSERT_OK(WriteAll(client.number(), "3}", "the client"));
  }
  const Outcome outcome = run.Wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.output, "1\n23\n");
  EXPECT_THAT(outcome.errors, HasSubstr("1 bad record skipped, first on line 2"));
}

TEST(TcpSource, FailsOnAResetAndKeepsNoHalfRecord) {
  const Folder folder;
  const TcpServer server;
  server.Listen();
  Process run(folder.path(), ReadingFrom(server, ""));
  FileDescriptor client = server.Accept();
  ASSERT_OK(WriteAll(client.number(), "1\n2", "the client"));
  ASSERT_TRUE(Eventually([&] { return run.output() == "1\n"; }));
  TcpServer::Reset(std::move(client));
  const Outcome outcome = run.Wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.output, "1\n");
  EXPECT_THAT(outcome.errors, HasSubstr("Connection reset by peer"));
}

TEST(TcpSource, SaysWhyItCouldNotConnect) {
  const TcpServer server;
  const Outcome outcome = RunToEnd(Folder(), ReadingFrom(server, ", connect_timeout_seconds = 1"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, HasSubstr("Cannot connect within 1 SEC"));
  EXPECT_THAT(outcome.errors, HasSubstr(absl::StrCat("listens at 127.0.0.1:", server.port())));
}

TEST(PacedFile, HoldsRowsBackUntilTheyAreDue) {
  const Folder folder;
  folder.Write("in.csv", "1\n2\n");
  Process run(
      folder.path(),
      Running("n INT8", "File SET(file_path = 'in.csv', rows_per_second = 1e-5)", "Print()"));
  ASSERT_TRUE(Eventually([&] { return !run.output().empty(); }));
  run.Signal(SIGINT);
  EXPECT_EQ(run.Wait().output, "1\n");
}

TEST(PacedFile, DeliversAllOfAFileLargerThanItsBuffer) {
  const Folder folder;
  std::string rows = std::string(200'000, 'x') + "\n";
  for (int row = 0; row < 100'000; ++row) absl::StrAppend(&rows, row, "\n");
  folder.Write("in.csv", rows);
  const Outcome outcome = RunToEnd(
      folder,
      Running("n TEXT", "File SET(file_path = 'in.csv', rows_per_second = 1e9)", "Print()"));
  EXPECT_TRUE(outcome.output == rows) << outcome.errors;
}

std::string Generate(const std::string& columns, const std::string& entry, int seed) {
  const std::string source =
      absl::StrCat("Generator SET(generator_rate_config = 'emit_rate 1e9', seed = ", seed,
                   ", generator_schema = '", entry, ", SEQUENCE INT32 0 2000 1')");
  return RunToEnd(Folder(), Running(columns + ", n INT32", source, "Print()")).output;
}

TEST(Generator, DrawsStringsByItsSeed) {
  const std::string rows = Generate("word TEXT", "RANDOMSTR 2 4", 1);
  EXPECT_EQ(Generate("word TEXT", "RANDOMSTR 2 4", 1), rows);
  EXPECT_NE(Generate("word TEXT", "RANDOMSTR 2 4", 2), rows);
  std::set<size_t> lengths;
  std::set<char> letters;
  for (const std::string& row : Lines(rows)) {
    const std::string word = row.substr(0, row.find(','));
    lengths.insert(word.size());
    letters.insert(word.begin(), word.end());
  }
  EXPECT_THAT(lengths, testing::ElementsAre(2, 3, 4));
  EXPECT_EQ(letters.size(), 64);
}

TEST(Generator, DrawsNumbersAroundTheMean) {
  const std::vector<std::string> rows =
      Lines(Generate("x FLOAT64", "NORMAL_DISTRIBUTION FLOAT64 50 10", 1));
  ASSERT_EQ(rows.size(), 2000);
  double sum = 0;
  double squares = 0;
  for (const std::string& row : rows) {
    const double deviation = std::stod(row) - 50;
    sum += deviation;
    squares += deviation * deviation;
  }
  EXPECT_NEAR(sum / 2000, 0, 1);
  EXPECT_NEAR(squares / 2000, 100, 15);
}

TEST(Sinks, ChecksumAddsSignedBytesInUpstreamStyle) {
  const Folder folder;
  folder.Write("in.csv", "7,a\n,\xFF\n");
  const Outcome outcome = RunToEnd(
      folder, Running("n INT8, word TEXT", "File SET(file_path = 'in.csv', encoding = 'utf-8')",
                      "Checksum(file_path = 'sum.json')"));
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  const int sum = (55 + 44 + 97 + 10) + (78 + 85 + 76 + 76 + 44 - 1 + 10);
  EXPECT_THAT(Lines(folder.Read("sum.json")),
              testing::ElementsAre(HasSubstr("COUNT"), absl::StrCat("2,", sum)));
}

TEST(Sinks, VoidCountsWhatItDiscards) {
  const Folder folder;
  folder.Write("in.csv", "1\n2\n3\n");
  EXPECT_EQ(RunToEnd(folder, Running("n INT8", "File SET(file_path = 'in.csv')", "Void()")).output,
            "");
  EXPECT_EQ(Json(folder.Read("stats.json"))["queries"].elements().at(0)["rows_out"].number(), 3);
}

TEST(Sinks, FileAppendsRecordsWithTheirOwnTerminator) {
  const Folder folder;
  folder.Write("in.csv", "a|b\n");
  const auto append = [&](const std::string& path, const std::string& terminator) {
    RunToEnd(folder,
             Running("word TEXT", "File SET(file_path = 'in.csv')",
                     absl::StrCat("File(append = TRUE, add_timestamp = FALSE, file_path = '", path,
                                  "', tuple_delimiter = '", terminator, "')")));
    return folder.Read(path);
  };
  EXPECT_EQ(append("bars.csv", "|"), R"(word|"a|b"|)");
  EXPECT_EQ(append("bars.csv", "|"), R"(word|"a|b"|"a|b"|)");
  EXPECT_EQ(append("windows.csv", "\\r\\n"), "word\r\na|b\r\n");
  EXPECT_EQ(append("windows.csv", "\\r\\n"), "word\r\na|b\r\na|b\r\n");
  EXPECT_EQ(append("out.jsonl", ";"), R"({"word":"a|b"};)");
}

}  // namespace
}  // namespace nes::test
