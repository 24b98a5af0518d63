#include "nes-connectors/json/member_table.h"

#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gtest/gtest.h"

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

TEST(MemberTable, ReadsEachRecordAsIfItStoodAlone) {
  std::mt19937 random(9);
  for (int round = 0; round < 5000; ++round) {
    std::string block;
    std::pair<std::string, std::string> expected;
    for (int count = 0; count < 4; ++count) {
      const std::string line = RandomLine(random);
      const auto [bad, values] = Read(line);
      expected.first += bad;
      expected.second += values;
      block += line + "\n";
    }
    ASSERT_EQ(Read(block), expected) << block;
    ASSERT_EQ(Read("bad\n" + block), std::pair("!" + expected.first, expected.second)) << block;
  }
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
