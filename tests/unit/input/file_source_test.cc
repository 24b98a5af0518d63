#include <fcntl.h>
#include <sys/resource.h>

#include <filesystem>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"

#include "nes-common/file/locked_file.h"
#include "nes-common/file/natural_order.h"
#include "nes-runtime/input/source.h"
#include "tests/support/process.h"
#include "tests/support/status_assertions.h"

namespace nes {
namespace {

namespace filesystem = std::filesystem;

using test::Eventually;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr size_t kBlockSize = 4096;

class FileSourceTest : public testing::Test {
 protected:
  static Connector Declare(const std::string& path, Options::Values options = {}) {
    options["file_path"] = path;
    return Connector::Make(Direction::kSource, "File", std::move(options)).value();
  }

  absl::StatusOr<std::vector<SourcePart>> List(const std::string& path,
                                               Options::Values options = {}) const {
    return connector.list(Declare(path, std::move(options)).options, context);
  }

  std::vector<std::string> Paths(const std::string& pattern) const {
    const std::vector<SourcePart> parts = List(pattern).value();
    std::vector<std::string> paths;
    paths.reserve(parts.size());
    for (const SourcePart& part : parts) paths.push_back(part.options.at("file_path"));
    return paths;
  }

  std::string Refusal(const std::string& pattern) const {
    return std::string(List(pattern).status().message());
  }

  void Touch(const std::vector<std::string>& names) const {
    for (const std::string& name : names) folder.Write(name, "");
  }

  void Append(const std::string& name, const std::string& bytes) const {
    std::ofstream(folder.path() / name, std::ios::app | std::ios::binary) << bytes;
  }

  void Rename(const std::string& from, const std::string& to) const {
    filesystem::rename(folder.path() / from, folder.path() / to);
  }

  std::string Gzip(const std::string& text) const {
    folder.Write("plain", text);
    return test::RunToEnd(folder, {"gzip", "-c", "plain"}).output;
  }

  void Start(const std::string& path, Options::Values options = {}) {
    source = connector.open(Declare(path, std::move(options)).options, context).value();
    source->Start([] {});
    received.clear();
    has_ended = false;
  }

  void Follow(const std::string& path) { Start(path, {{"follow", "true"}}); }

  // Adds what there is to `received`, with `|` for a restart, `$` for the end, or an error.
  void Receive() {
    while (!has_ended) {
      std::optional<Block> block = source->Claim();
      if (!block) return;
      std::string bytes(block->size, '\0');
      const absl::StatusOr<size_t> size = block->read ? block->read(bytes.data()) : size_t{0};
      absl::StrAppend(&received, bytes.substr(0, size.value_or(0)), size.status().message());
      has_ended = !size.ok() || block->ending == Ending::kEnd;
      if (block->ending == Ending::kRestart) received += "|";
      if (has_ended && size.ok()) received += "$";
    }
  }

  [[nodiscard]] bool Receives(const std::string& expected) {
    return Eventually([&] {
      Receive();
      return received == expected;
    });
  }

  [[nodiscard]] bool Reports(const std::string& state) const {
    return Eventually([&] { return source->connection().description == state; });
  }

  std::string ReadAll(const std::string& content, Options::Values options = {}) {
    folder.Write("data", content);
    Start("data", std::move(options));
    Receive();
    return received;
  }

  test::Folder folder;
  IoPool io;
  FileRoot files = FileRoot::ConfinedTo(folder.path()).value();
  ConnectorContext context{.io = io, .files = files, .block_size = kBlockSize};
  const SourceConnector& connector = *Registry<SourceConnector>::Find("File");
  std::unique_ptr<Source> source;
  std::string received;
  bool has_ended = false;
};

std::string Numbers(int count) {
  std::string lines;
  for (int number = 0; number < count; ++number) absl::StrAppend(&lines, number, "\n");
  return lines;
}

TEST(NaturalOrder, ComparesDigitsAsNumbers) {
  const std::vector<std::string> sorted = {
      "", "a", "a.1", "a01", "a1", "a1b", "a2", "a10", "a99999999999999999999999", "ab"};
  for (size_t left = 0; left < sorted.size(); ++left) {
    for (size_t right = 0; right < sorted.size(); ++right) {
      EXPECT_EQ(IsNaturallyBefore(sorted[left], sorted[right]), left < right) << left << right;
    }
  }
}

TEST_F(FileSourceTest, ListsMatchingFilesInNaturalOrder) {
  Touch({"log10.csv", "log2.csv", "logé.csv", ".log3.csv", "log4.csv/inner", "other"});
  const FileDescriptor pipe = folder.MakePipe("log5.csv");
  filesystem::create_symlink("nowhere", folder.path() / "log6.csv");
  EXPECT_THAT(Paths("*.csv"), ElementsAre("log2.csv", "log10.csv", "logé.csv"));
  EXPECT_THAT(Paths("log?.csv"), ElementsAre("log2.csv", "logé.csv"));
  EXPECT_THAT(Paths("log[0-1]*"), ElementsAre("log10.csv"));
  EXPECT_THAT(Paths("*/inner"), ElementsAre("log4.csv/inner"));
  EXPECT_THAT(Paths(folder.path() / "oth*"), ElementsAre(folder.path() / "other"));
}

TEST_F(FileSourceTest, ListsEachFileOfATreeOnce) {
  Touch({"x.csv", "a/x.csv", "a/a/x.csv", ".hidden/x.csv"});
  filesystem::create_symlink("..", folder.path() / "a/loop");
  EXPECT_THAT(Paths("**/*.csv"), ElementsAre("a/a/x.csv", "a/x.csv", "x.csv"));
  EXPECT_THAT(Paths("**/a/**"), ElementsAre("a/a/x.csv", "a/x.csv"));
}

TEST_F(FileSourceTest, PrefersALiteralName) {
  Touch({"a[1].csv", "a1.csv", "-"});
  EXPECT_THAT(Paths("a[1].csv"), ElementsAre("a[1].csv"));
  EXPECT_THAT(Paths("?"), ElementsAre("./-"));
  EXPECT_TRUE(Declare("a[1].csv").HasParts());
  EXPECT_FALSE(Declare("a[1.csv").HasParts());
}

TEST_F(FileSourceTest, ListsNothingOutsideItsRoot) {
  const test::Folder outside;
  outside.Write("x.csv", "");
  filesystem::create_symlink(outside.path(), folder.path() / "folder");
  filesystem::create_symlink(outside.path() / "x.csv", folder.path() / "link.csv");
  EXPECT_THAT(Refusal(outside.path() / "*"), HasSubstr("lies outside"));
  EXPECT_THAT(Refusal("folder/*"), HasSubstr("lies outside"));
  EXPECT_THAT(Refusal("*.csv"), HasSubstr("lies outside"));
  EXPECT_THAT(Refusal("-"), HasSubstr("confined by --files"));
}

TEST_F(FileSourceTest, RefusesNoMatchAndTooMany) {
  const std::string top = filesystem::canonical(folder.path());
  EXPECT_THAT(Refusal("*.csv"), HasSubstr("No file matches '*.csv' in " + top + "."));
  EXPECT_THAT(Refusal("logs/*"), HasSubstr("there is no folder " + top + "/logs."));
  for (int number = 0; number < 5000; ++number) Touch({absl::StrCat(number)});
  EXPECT_EQ(Paths("*").size(), 5000);
  Touch({"more"});
  EXPECT_THAT(Refusal("*"), HasSubstr("matches more than 5000 files"));
}

TEST_F(FileSourceTest, TellsWhichPartsAreLive) {
  Touch({"file"});
  const FileDescriptor pipe = folder.MakePipe("pipe");
  EXPECT_FALSE(List("file")->at(0).is_live);
  EXPECT_TRUE(List("pipe")->at(0).is_live);
  EXPECT_TRUE(List("f*", {{"follow", "true"}})->at(0).is_live);
  EXPECT_TRUE(List("missing", {{"follow", "true"}})->at(0).is_live);
}

TEST_F(FileSourceTest, SaysHowToOpenMoreFiles) {
  Touch({"file"});
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_NOFILE, &usual), 0);
  const rlimit none{.rlim_cur = 0, .rlim_max = usual.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &none), 0);
  const absl::Status status = files.Open("file", O_RDONLY).status();
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &usual), 0);
  EXPECT_THAT(std::string(status.message()), HasSubstr("ulimit -Hn"));
}

TEST_F(FileSourceTest, InflatesOneFullBlockAtATime) {
  folder.Write("data", Gzip(Numbers(500)) + Gzip(Numbers(5000)));
  Start("data");
  EXPECT_FALSE(source->is_live());
  Block first = source->Claim().value();
  EXPECT_FALSE(source->Claim());
  std::string bytes(kBlockSize, '\0');
  EXPECT_EQ(first.read(bytes.data()).value(), kBlockSize);
  Receive();
  EXPECT_TRUE(bytes + received == Numbers(500) + Numbers(5000) + "$");
}

TEST_F(FileSourceTest, InflatesWhateverTheSize) {
  for (const size_t size :
       {size_t{0}, kBlockSize - 1, kBlockSize, kBlockSize + 1, 50 * kBlockSize}) {
    const std::string text(size, 'x');
    EXPECT_TRUE(ReadAll(Gzip(text)) == text + "$") << size;
    EXPECT_TRUE(ReadAll(Gzip(text) + std::string(10'000, '\0')) == text + "$") << size;
  }
}

TEST_F(FileSourceTest, NamesWhatIsWrongWithGzip) {
  const std::string packed = Gzip("1\n");
  for (size_t size = 2; size < packed.size(); ++size) {
    EXPECT_THAT(ReadAll(packed.substr(0, size)), HasSubstr("cut short")) << size;
  }
  std::string damaged = packed;
  damaged[damaged.size() - 5] ^= 1;
  EXPECT_THAT(ReadAll(damaged), HasSubstr("damaged (incorrect data check)"));
  EXPECT_THAT(ReadAll(packed + "2\n"), HasSubstr("1\nThe gzip data is followed by"));
  EXPECT_THAT(ReadAll("1\n", {{"compression", "gzip"}}), HasSubstr("is not gzip"));
  EXPECT_EQ(ReadAll(packed, {{"compression", "none"}}), packed + "$");
}

TEST_F(FileSourceTest, InflatesAPipeAsItArrives) {
  const std::string first = Gzip("1\n");
  const std::string second = Gzip(Numbers(10'000));
  FileDescriptor pipe = folder.MakePipe("pipe");
  Start("pipe");
  for (const char byte : first) ASSERT_OK(WriteAll(pipe.number(), {&byte, 1}, "the pipe"));
  ASSERT_TRUE(Receives("1\n"));
  ASSERT_OK(WriteAll(pipe.number(), second, "the pipe"));
  pipe = FileDescriptor();
  EXPECT_TRUE(Receives("1\n" + Numbers(10'000) + "$"));
}

TEST_F(FileSourceTest, FollowsAFileThatComesGrowsAndIsReplaced) {
  Follow("log");
  EXPECT_FALSE(source->connection().is_up);
  ASSERT_TRUE(Reports("waiting for the file"));
  Append("log", "1\n");
  ASSERT_TRUE(Receives("1\n"));
  ASSERT_TRUE(Reports("following"));
  ASSERT_OK(LockedFile::Open(files, "log", O_WRONLY).status());
  Append("log", "2");
  filesystem::remove(folder.path() / "log");
  ASSERT_TRUE(Receives("1\n2"));
  ASSERT_TRUE(Reports("waiting for the file"));
  Append("log", Gzip("3\n"));
  EXPECT_TRUE(Receives("1\n2|3\n"));
}

TEST_F(FileSourceTest, FinishesARenamedFileFirst) {
  Append("log", "1\n");
  Follow("log");
  Rename("log", "log.1");
  Touch({"log"});
  ASSERT_TRUE(Receives("1\n"));
  Append("log.1", Numbers(50'000));
  Append("log", "new\n");
  EXPECT_TRUE(Receives("1\n" + Numbers(50'000) + "|new\n"));
}

TEST_F(FileSourceTest, StartsOverInAnEmptiedFile) {
  Append("log", "1\n2\n");
  Follow("log");
  ASSERT_TRUE(Receives("1\n2\n"));
  folder.Write("log", "3\n");
  ASSERT_TRUE(Receives("1\n2\n|3\n"));
  // As if it had been emptied and had grown again between two looks.
  std::fstream(folder.path() / "log") << "4\n5\n";
  ASSERT_TRUE(Receives("1\n2\n|3\n|4\n5\n"));
  folder.Write("log", std::string(4, '\0') + "6\n");
  EXPECT_TRUE(Receives("1\n2\n|3\n|4\n5\n|6\n"));
}

}  // namespace
}  // namespace nes
