// Runs the examples in docs/. A fenced block counts by its info string:
//
//   LANGUAGE NAME         a file, which later blocks of the page can read
//   sql, yaml             a script. SQL follows the page's earlier blocks that only define things.
//   output                what the script before it prints. A script without one is only explained.
#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "gtest/gtest.h"

#include "tests/support/process.h"

namespace nes::test {
namespace {

struct FencedBlock {
  std::string info;
  std::string text;
};

std::vector<FencedBlock> ReadBlocks(const std::filesystem::path& page) {
  std::vector<FencedBlock> blocks;
  bool is_inside = false;
  for (const std::string& line : Lines(ReadFile(page))) {
    if (absl::StartsWith(line, "```")) {
      is_inside = !is_inside;
      if (is_inside) blocks.push_back({.info = line.substr(3)});
    } else if (is_inside) {
      blocks.back().text += line + "\n";
    }
  }
  return blocks;
}

bool IsScript(const FencedBlock& block) { return block.info == "sql" || block.info == "yaml"; }

std::vector<std::string> PagesWithScripts() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator("docs")) {
    if (std::ranges::any_of(ReadBlocks(entry.path()), IsScript))
      names.push_back(entry.path().stem());
  }
  return names;
}

class DocsTest : public testing::TestWithParam<std::string> {
 protected:
  // `next` is the block that follows.
  void RunScript(const FencedBlock& script, const FencedBlock& next) {
    SCOPED_TRACE(script.text);
    const std::string name = "example." + script.info;
    const bool is_sql = script.info == "sql";
    folder.Write(name, is_sql ? definitions + script.text : script.text);
    const bool has_output = next.info == "output";
    const Outcome outcome = RunToEnd(folder, {"nebuli", has_output ? "run" : "explain", name});
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    if (has_output) EXPECT_EQ(outcome.output, next.text);
    if (is_sql && absl::StartsWith(script.text, "CREATE") &&
        !absl::StrContains(script.text, "SELECT")) {
      definitions += script.text;
    }
  }

  Folder folder;
  std::string definitions;
};

TEST_P(DocsTest, HasExamplesThatHold) {
  std::vector<FencedBlock> blocks = ReadBlocks("docs/" + GetParam() + ".md");
  blocks.emplace_back();
  for (size_t index = 0; index + 1 < blocks.size(); ++index) {
    const std::string& info = blocks[index].info;
    if (const size_t blank = info.find(' '); blank != std::string::npos) {
      folder.Write(info.substr(blank + 1), blocks[index].text);
    } else if (IsScript(blocks[index])) {
      RunScript(blocks[index], blocks[index + 1]);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Pages, DocsTest, testing::ValuesIn(PagesWithScripts()),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace nes::test
