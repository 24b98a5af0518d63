#include "nes-connectors/json/splitting/member_table.h"

#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gtest/gtest.h"

#include "tests/unit/instruction_sets.h"

namespace nes {
namespace {

const Schema kSchema = {{.name = {"a"}}, {.name = {"b.a"}}, {.name = {"a_rather_long_key"}}};

// A "!" for each bad record, and the values of the good ones.
std::pair<std::string, std::string> Read(const std::string& block) {
  Arena arena;
  const KeyPaths paths(kSchema);
  const Text bytes = arena.Copy(block);
  std::string bad;
  const MemberTable table = FindMembers(bytes, JsonFraming().ListRecords(bytes, arena), paths,
                                        arena, [&](size_t, auto /*reason*/) { bad += '!'; });
  std::string values;
  for (const Extent value : absl::MakeSpan(table.values, table.size * paths.size())) {
    absl::StrAppend(&values, block.substr(value.begin, value.size), "|");
  }
  return {bad, values};
}

// Mostly whole objects, and some that lack a piece or have a stray one.
std::string RandomLine(std::mt19937& random) {
  const auto pick = [&](const std::vector<std::string>& choices) {
    return choices[random() % choices.size()];
  };
  std::vector<std::string> members(random() % 4);
  for (std::string& member : members) {
    member = pick({R"("a":)", R"("A" : )", R"("b":)", R"("a_rather_long_key":)",
                   R"("a_rather_long_kez":)"}) +
             pick({"1", "null ", R"("x\"}")", R"({"a":2})", "[[],{}]", R"({"c":{"a":3}})"});
  }
  std::string line = absl::StrCat("{", absl::StrJoin(members, ","), "}");
  if (random() % 6 == 0) line.erase(random() % line.size(), 1);
  if (random() % 6 == 0)
    line.insert(random() % line.size(), pick({"{", "}", "[", "]", ",", ":", "\"", "\\"}));
  return line;
}

void ExpectEachReadAsIfAlone(std::string (*make_line)(std::mt19937&), int lines,
                             std::mt19937& random) {
  std::string block;
  std::pair<std::string, std::string> expected;
  for (int count = 0; count < lines; ++count) {
    const std::string line = make_line(random);
    const auto [bad, values] = Read(line);
    expected.first += bad;
    expected.second += values;
    block += line + "\n";
  }
  ASSERT_EQ(Read(block), expected) << block;
  ASSERT_EQ(Read("bad\n" + block), std::pair("!" + expected.first, expected.second)) << block;
}

TEST(MemberTable, ReadsEachRecordAsIfItStoodAlone) {
  std::mt19937 random(9);
  for (int round = 0; round < 5000; ++round) ExpectEachReadAsIfAlone(RandomLine, 4, random);
}

// Records of a few shapes, as devices write them, some with a scalar that is none or a flaw
// elsewhere.
std::string RandomReading(std::mt19937& random) {
  const std::vector<std::string> shapes = {
      R"({"a":@,"b":{"a":@}})", R"({"a":@,"b":{"a":@},"c":[@,@]})", R"({"a":@,"b":@})",
      R"({"a": @ , "a_rather_long_key": {"another_rather_long_key_within": [@]}})"};
  const std::vector<std::string> scalars = {
      "1",     "-2.5e+3",    "true",    "null",
      R"("")", R"("x\"},")", R"("\\")", "\"" + std::string(70, 'y') + "\""};
  const std::vector<std::string> others = {"",   "nul",    "1 2", "{}",     "[1]",  R"("a""b")",
                                           "\"", "\"\t\"", "1\\", "1\"a\"", "1}{1", "1,\"a\":2"};
  std::string line = shapes[random() % shapes.size()];
  for (size_t at = line.find('@'); at != std::string::npos; at = line.find('@')) {
    const std::vector<std::string>& choices = random() % 20 == 0 ? others : scalars;
    line.replace(at, 1, choices[random() % choices.size()]);
  }
  if (random() % 20 == 0) line[random() % line.size()] = "{}[],:\" a"[random() % 9];
  return line;
}

TEST(MemberTable, ReadsRecordsOfKnownShapesAsIfTheyStoodAlone) {
  WithEachInstructionSet([] {
    std::mt19937 random(10);
    for (int round = 0; round < 60; ++round) ExpectEachReadAsIfAlone(RandomReading, 200, random);
  });
}

TEST(MemberTable, DoesNotJoinBrokenRecordsIntoWholeOnes) {
  EXPECT_EQ(Read("{\"a\":1\n\"b\":2}\n").first, "!!");
  EXPECT_EQ(Read("{\"a\":[{}\n{}]},{}\n").first, "!!");
  EXPECT_EQ(Read("{\"a\":\"\n\"}\n").first, "!!");
}

TEST(MemberTable, RefusesNestingThatWouldExhaustTheStack) {
  const std::string deep = std::string(1'000'000, '[') + std::string(1'000'000, ']');
  EXPECT_EQ(Read("{\"x\":" + deep + "}").first, "!");
}

}  // namespace
}  // namespace nes
