// Runs the .test files of this folder through `nebuli run`. A file is a series of sections:
//
//   === file NAME [escaped]   an input; "escaped" ones are unescaped as in C, and end as written
//   === setup                 definitions for all queries of the file
//   === query                 a case, which the following sections are about
//   --- rows                  its output with the header, in any order
//   --- ordered rows          the same, in this order
//   --- error                 exit status 1, and each line somewhere in the message
//   --- warning               each line somewhere on standard error, which is otherwise empty
//
// Lines that start with "# " are comments. Each case runs under every one of kModes. One that
// is a single query and gives rows also runs into a file, with a crash and a restore in the middle.
// For a slow machine, NES_MODES names some of the modes, with commas between them.
#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <regex>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "gmock/gmock.h"

#include "tests/support/process.h"

namespace nes::test {
namespace {

struct Mode {
  std::string name;
  Arguments flags;
  bool is_distributed = false;
};

const std::vector<Mode> kModes = {
    {"one thread", {"--threads", "1"}},
    {"tiny blocks", {"--threads", "3", "--block-size", "8"}},
    {"nes", {"--placement", "nes", "--block-size", "32"}, true},
    {"fog", {"--placement", "fog"}, true},
    {"cloud", {"--placement", "cloud", "--block-size", "32"}, true},
    {"rtr", {"--placement", "rtr"}, true},
    {"rtr-rp", {"--placement", "rtr-rp"}, true},
};

std::vector<Mode> ChosenModes() {
  const char* chosen = std::getenv("NES_MODES");
  if (chosen == nullptr) return kModes;
  std::vector<Mode> modes;
  for (const absl::string_view name : absl::StrSplit(chosen, ',')) {
    const auto found = std::ranges::find(kModes, std::string(name), &Mode::name);
    if (found == kModes.end()) {
      ADD_FAILURE() << "NES_MODES names an unknown mode: " << name;
    } else {
      modes.push_back(*found);
    }
  }
  return modes;
}

struct Case {
  size_t line = 0;
  std::string query;
  std::map<std::string, std::string> expected;  // By section.
};

struct TestFile {
  std::map<std::string, std::string> inputs;  // By the rest of the heading.
  std::string setup;
  std::vector<Case> cases;
};

TestFile ReadTestFile(const std::filesystem::path& path) {
  TestFile file;
  std::string* section = &file.setup;
  size_t number = 0;
  for (const std::string& line : Lines(ReadFile(path))) {
    ++number;
    absl::string_view heading = line;
    if (absl::ConsumePrefix(&heading, "=== file ")) {
      section = &file.inputs[std::string(heading)];
    } else if (heading == "=== setup") {
      section = &file.setup;
    } else if (heading == "=== query") {
      section = &file.cases.emplace_back(Case{.line = number}).query;
    } else if (absl::ConsumePrefix(&heading, "--- ")) {
      section = &file.cases.back().expected[std::string(heading)];
    } else if (!line.empty() && !absl::StartsWith(line, "# ")) {
      absl::StrAppend(section, line, "\n");
    }
  }
  return file;
}

void WriteInputs(const TestFile& file, const Folder& folder) {
  for (const auto& [heading, text] : file.inputs) {
    absl::string_view name = heading;
    std::string content = text;
    if (absl::ConsumeSuffix(&name, " escaped")) {
      ASSERT_TRUE(absl::CUnescape(absl::StripSuffix(text, "\n"), &content));
    }
    folder.Write(std::string(name), content);
  }
}

// Deals the File sources to a sensor and to the gateway that relays for it.
std::string Distribute(std::string setup) {
  const std::string options = "TYPE File SET(";
  size_t count = 0;
  for (size_t at = setup.find("PHYSICAL"); at != std::string::npos;
       at = setup.find("PHYSICAL", at)) {
    at = setup.find(options, at);
    if (at == std::string::npos) break;
    at += options.size();
    setup.insert(at, count++ % 2 == 0 ? "host = 'sensor', " : "host = 'gateway', ");
  }
  return setup +
         "CREATE WORKER 'cloud'; CREATE WORKER 'gateway' SET(downstream = 'cloud');"
         "CREATE WORKER 'sensor' SET(tier = 'sensor', downstream = 'gateway');";
}

void Check(const std::string& section, const std::string& expected, const Outcome& outcome) {
  if (section == "rows") {
    EXPECT_EQ(SortedLines(outcome.output), SortedLines(expected));
  } else if (section == "ordered rows") {
    EXPECT_EQ(outcome.output, expected);
  } else {
    ASSERT_THAT(section, testing::AnyOf("error", "warning"));
    ASSERT_FALSE(expected.empty());
    for (const std::string& line : Lines(expected)) {
      EXPECT_THAT(outcome.errors, testing::HasSubstr(line));
    }
  }
}

void RunCase(const Case& test, const Mode& mode, const Folder& folder) {
  folder.Write("query.sql", test.query);
  Arguments command = {"nebuli", "run", "setup.sql", "query.sql"};
  command.insert(command.end(), mode.flags.begin(), mode.flags.end());
  const Outcome outcome = RunToEnd(folder, command);
  const bool fails = test.expected.contains("error");
  ASSERT_EQ(outcome.status, fails ? 1 : 0) << outcome.errors;
  if (!fails && !test.expected.contains("warning")) EXPECT_EQ(outcome.errors, "");
  ASSERT_FALSE(test.expected.empty());
  for (const auto& [section, expected] : test.expected) Check(section, expected, outcome);
}

// Returns whether it has crashed, which it does not if it ends within a few blocks.
bool RunWithCrash(const Case& test, const Folder& folder) {
  const std::regex single_query(R"(((?:SELECT|WITH|PATTERN)\s[^;]*);?\s*)", std::regex::icase);
  const auto rows = std::ranges::find_if(
      test.expected, [](const auto& section) { return section.first.ends_with("rows"); });
  std::smatch query;
  if (rows == test.expected.end() || !std::regex_match(test.query, query, single_query) ||
      std::regex_search(test.query, std::regex(R"(\b(INTO|SET)\b)", std::regex::icase))) {
    return false;
  }
  folder.Write("query.sql", query.str(1) + "\nINTO File(file_path = 'result')");
  const auto run = [&](const std::string& threads, size_t crash_after) {
    return RunToEnd(
        folder, {"nebuli", "run", "setup.sql", "query.sql", "--data-dir", "data", "--block-size",
                 "16", "--threads", threads, "--crash-after", absl::StrCat(crash_after)});
  };
  Outcome outcome = run("1", 1 + (test.line % 7));
  const bool has_crashed = outcome.status == 128 + SIGKILL;
  if (has_crashed) outcome = run("3", 0);
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  Check(rows->first, rows->second, {.output = folder.Read("result")});
  return has_crashed;
}

std::vector<std::string> TestFileNames() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator("tests/sql")) {
    if (entry.path().extension() == ".test") names.push_back(entry.path().stem());
  }
  return names;
}

class SqlTest : public testing::TestWithParam<std::string> {};

TEST_P(SqlTest, GivesWhatItsFileExpects) {
  const std::string path = absl::StrCat("tests/sql/", GetParam(), ".test");
  const TestFile file = ReadTestFile(path);
  ASSERT_FALSE(file.cases.empty());
  const Folder folder;
  WriteInputs(file, folder);
  for (const Mode& mode : ChosenModes()) {
    folder.Write("setup.sql", mode.is_distributed ? Distribute(file.setup) : file.setup);
    for (const Case& test : file.cases) {
      SCOPED_TRACE(absl::StrCat(path, ":", test.line, " with ", mode.name));
      RunCase(test, mode, folder);
    }
  }
}

TEST_P(SqlTest, GivesTheSameRowsAfterACrash) {
  const std::string path = absl::StrCat("tests/sql/", GetParam(), ".test");
  const TestFile file = ReadTestFile(path);
  const Folder folder;
  WriteInputs(file, folder);
  int crashes = 0;
  for (const Case& test : file.cases) {
    SCOPED_TRACE(absl::StrCat(path, ":", test.line));
    folder.Write("setup.sql", test.line % 2 == 0 ? Distribute(file.setup) : file.setup);
    if (RunWithCrash(test, folder)) ++crashes;
  }
  RecordProperty("crashes", crashes);
  if (crashes == 0) GTEST_SKIP() << "None of its cases lasts long enough.";
}

INSTANTIATE_TEST_SUITE_P(Files, SqlTest, testing::ValuesIn(TestFileNames()),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace nes::test
