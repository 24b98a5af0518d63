// The File source and sink in `nebuli run`, with pipes, packers and files that change.
#include <algorithm>
#include <csignal>
#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"

#include "tests/support/process.h"
#include "tests/support/status_assertions.h"
#include "tests/support/terminal.h"

namespace nes::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::MatchesRegex;

class FileTest : public testing::Test {
 protected:
  // Writes query.sql, over a source `s` with one column `n`.
  void Prepare(const std::string& source, const std::string& query = "SELECT * FROM s",
               const std::string& type = "INT64 NOT NULL") const {
    folder.Write("query.sql", absl::StrCat("CREATE LOGICAL SOURCE s(n ", type,
                                           "); CREATE PHYSICAL SOURCE FOR s TYPE File SET(", source,
                                           ");", query));
  }

  void PrepareCopy(const std::string& sink, const std::string& type = "INT64 NOT NULL") const {
    Prepare("file_path = 'in'", absl::StrCat("SELECT * FROM s INTO File(", sink, ")"), type);
  }

  Outcome Shell(const std::string& line) const { return RunToEnd(folder, {"sh", "-c", line}); }
  Outcome RunQuery() const { return RunToEnd(folder, command); }

  // Those that begin with "out-", in order.
  std::vector<std::string> RolledNames() const {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
      std::string name = entry.path().filename();
      if (absl::StartsWith(name, "out-")) names.push_back(std::move(name));
    }
    std::ranges::sort(names);
    return names;
  }

  std::vector<std::string> RolledContents() const {
    std::vector<std::string> contents = RolledNames();
    for (std::string& name : contents) name = folder.Read(name);
    return contents;
  }

  const Folder folder;
  const Arguments command = {"nebuli", "run", "query.sql"};
};

TEST_F(FileTest, GzipIsFiniteInputOnAnyThreads) {
  Prepare("file_path = 'in.gz'", "SELECT COUNT(*) AS rows_read, SUM(n) AS total FROM s");
  const Outcome outcome =
      Shell("seq 100000 | gzip >in.gz; nebuli run query.sql --threads 3 --block-size 256");
  EXPECT_EQ(outcome.output, "rows_read,total\n100000,5000050000\n") << outcome.errors;
}

TEST_F(FileTest, GzipThatIsCutShortFailsTheQuery) {
  Shell("seq 3 | gzip | head -c -4 >in.gz");
  for (const std::string path : {"in.gz", "-"}) {
    Prepare("file_path = '" + path + "'", "SELECT * FROM s INTO Print()");
    const Outcome outcome = Shell("cat in.gz | nebuli run query.sql");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.output, "1\n2\n3\n");
    EXPECT_THAT(outcome.errors, HasSubstr(":4: The gzip data is cut short."));
  }
}

TEST_F(FileTest, OtherPackersAreRefusedInFilesAndPipes) {
  const std::vector<std::pair<std::string, std::string>> cases = {{"PK\x03\x04", "unzip"},
                                                                  {"\xFD\x37zXZ", "xz -dc"},
                                                                  {"\x28\xB5\x2F\xFD", "zstd -dc"},
                                                                  {"BZh91AY&SY", "bzip2 -dc"},
                                                                  {"PAR1\x15\x04", "Parquet"}};
  Prepare("file_path = '-'");
  for (const auto& [magic, remedy] : cases) {
    folder.Write("in", magic + "rest");
    EXPECT_THAT(Shell("nebuli run query.sql <in").errors, HasSubstr(remedy));
    EXPECT_THAT(Shell("cat in | nebuli run query.sql").errors, HasSubstr(remedy));
  }
  Prepare("file_path = '-'", "SELECT * FROM s", "TEXT");
  EXPECT_EQ(Shell("printf PAR1 | nebuli run query.sql").output, "n\nPAR1\n");
}

TEST_F(FileTest, GzipMustHoldText) {
  Prepare("file_path = 'in.gz'");
  EXPECT_THAT(Shell("tar -czf in.gz query.sql; nebuli run query.sql").errors, HasSubstr("tar -xf"));
  EXPECT_THAT(Shell("seq 3 | gzip | gzip >in.gz; nebuli run query.sql").errors, HasSubstr("twice"));
}

TEST_F(FileTest, RedirectedInputIsFiniteAndBeginsAtItsOffset) {
  folder.Write("in", "100\n1\n2\n");
  Prepare("file_path = '-'", "SELECT SUM(n) AS total FROM s");
  EXPECT_EQ(Shell("{ read line; nebuli run query.sql; } <in").output, "total\n3\n");
  EXPECT_THAT(Shell("cat in | nebuli run query.sql").errors, HasSubstr("<stdin>"));
  Prepare("file_path = '-'", "SELECT * FROM s INTO File(file_path = 'in')");
  EXPECT_THAT(Shell("nebuli run query.sql <in").errors, HasSubstr("is in use"));
}

TEST_F(FileTest, PipedInputIsLiveAndKeepsItsFlags) {
  FileDescriptor pipe = folder.MakePipe("in");
  Prepare("file_path = '-'");
  Process run(folder.path(), {"sh", "-c",
                              "exec <in; grep flags /proc/self/fdinfo/0 >before; nebuli run "
                              "query.sql; grep flags /proc/self/fdinfo/0 >after"});
  ASSERT_OK(WriteAll(pipe.number(), "1\n", "the pipe"));
  ASSERT_TRUE(Eventually([&] { return run.output() == "n\n1\n"; }));
  ASSERT_OK(WriteAll(pipe.number(), "2", "the pipe"));
  pipe = FileDescriptor();
  EXPECT_EQ(run.Wait().output, "n\n1\n2\n");
  EXPECT_EQ(folder.Read("after"), folder.Read("before"));
}

TEST_F(FileTest, InputCanBeTyped) {
  Prepare("file_path = '-'", "SELECT n * 2 FROM s INTO Print()");
  Terminal terminal(folder.path(), command);
  terminal.Type("2121\n");
  ASSERT_TRUE(terminal.Shows("4242"));
  terminal.Type("\x04");
  EXPECT_EQ(terminal.Wait(), 0);
}

TEST_F(FileTest, InputMayBeEmptyOrSharedButNotClosed) {
  Prepare("file_path = '-'");
  EXPECT_EQ(Shell("nebuli run query.sql </dev/null").output, "n\n");
  EXPECT_THAT(Shell("nebuli run query.sql <&-").errors, HasSubstr("<stdin> is closed"));
  Prepare("file_path = '-'", "SELECT * FROM s UNION ALL SELECT * FROM s");
  EXPECT_THAT(SortedLines(Shell("seq 2 | nebuli run query.sql").output),
              testing::ElementsAre("1", "1", "2", "2", "n"));
  Prepare("file_path = '-'",
          "SELECT * FROM s; SELECT * FROM File(file_path = '-', SCHEMA(line VARSIZED))");
  EXPECT_THAT(Shell("seq 3 | nebuli run query.sql").errors, HasSubstr("being read already"));
}

TEST_F(FileTest, RotationEndsARecordButNotTheQuery) {
  folder.Write("log", "1\n2");
  Prepare("file_path = 'log', follow = TRUE");
  Process run(folder.path(), command);
  ASSERT_TRUE(Eventually([&] { return run.output() == "n\n1\n"; }));
  Shell("mv log log.1; echo 3 >log");
  ASSERT_TRUE(Eventually([&] { return run.output() == "n\n1\n2\n3\n"; }));
  run.Signal(SIGINT);
  EXPECT_EQ(run.Wait().status, 0);
}

TEST_F(FileTest, RollsBySizeBetweenRecords) {
  folder.Write("in", "a\nb\nc\n\"d\ne\"\nlonger than a file\nf\n");
  PrepareCopy("file_path = 'out.csv', roll_size = 10", "TEXT");
  ASSERT_EQ(RunQuery().status, 0);
  EXPECT_THAT(RolledContents(),
              ElementsAre("n\na\nb\nc\n", "n\n\"d\ne\"\n", "n\nlonger than a file\n", "n\nf\n"));
  EXPECT_THAT(RolledNames(), testing::Each(MatchesRegex("out-[0-9]{8}-[0-9]{6}-[0-9]{6}.csv")));
}

TEST_F(FileTest, RollsOnAfterEarlierFilesAndMakesNoEmptyOne) {
  PrepareCopy("file_path = 'out.jsonl', roll_size = 8");
  folder.Write("in", "");
  ASSERT_EQ(RunQuery().status, 0);
  EXPECT_THAT(RolledNames(), IsEmpty());
  folder.Write("out-29990101-000000-999999.jsonl.part", "earlier");
  folder.Write("in", "1\n2\n");
  ASSERT_EQ(RunQuery().status, 0);
  folder.Write("in", "3\n");
  ASSERT_EQ(RunQuery().status, 0);
  EXPECT_THAT(RolledContents(),
              ElementsAre("earlier", "{\"n\":1}\n", "{\"n\":2}\n", "{\"n\":3}\n"));
}

TEST_F(FileTest, RollsOnTimeThoughNothingArrives) {
  const FileDescriptor pipe = folder.MakePipe("in");
  PrepareCopy("file_path = 'out.csv.gz', roll_interval = '20 MS'");
  const Process run(folder.path(), command);
  for (const std::string expected : {"n\n1\n", "n\n1\nn\n1\n"}) {
    ASSERT_OK(WriteAll(pipe.number(), "1\n", "the pipe"));
    ASSERT_TRUE(Eventually([&] { return Shell("gzip -dc out-*.csv.gz").output == expected; }));
  }
  EXPECT_EQ(Shell("gzip -t out-*").status, 0);
}

TEST_F(FileTest, MarksTheCurrentFileUntilTheQueryStops) {
  const FileDescriptor pipe = folder.MakePipe("in");
  PrepareCopy("file_path = 'out.csv', roll_interval = '1 DAY'");
  Process run(folder.path(), command);
  ASSERT_OK(WriteAll(pipe.number(), "1\n", "the pipe"));
  ASSERT_TRUE(Eventually([&] { return Shell("cat out-*.csv.part").output == "n\n1\n"; }));
  run.Signal(SIGINT);
  EXPECT_EQ(run.Wait().status, 0);
  EXPECT_THAT(RolledNames(), ElementsAre(testing::EndsWith(".csv")));
}

TEST_F(FileTest, WritesGzipAsRowsAriseAndCompletesItOnFailure) {
  const FileDescriptor pipe = folder.MakePipe("in");
  Prepare("file_path = 'in', on_error = 'fail'", "SELECT * FROM s INTO File(file_path = 'out.gz')");
  Process run(folder.path(), command);
  ASSERT_OK(WriteAll(pipe.number(), "1\n", "the pipe"));
  ASSERT_TRUE(Eventually([&] { return Shell("gzip -dc out.gz").output == "n\n1\n"; }));
  ASSERT_OK(WriteAll(pipe.number(), "bad\n", "the pipe"));
  EXPECT_EQ(run.Wait().status, 1);
  EXPECT_EQ(Shell("gzip -t out.gz").status, 0);
}

TEST_F(FileTest, WritesMuchGzip) {
  PrepareCopy("file_path = 'out.gz', header = FALSE");
  EXPECT_EQ(
      Shell("seq 300000 >in; nebuli run query.sql && gzip -t out.gz && gzip -dc out.gz | cmp - in")
          .status,
      0);
}

}  // namespace
}  // namespace nes::test
