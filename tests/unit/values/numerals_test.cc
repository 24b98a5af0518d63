#include "nes-common/simd/numerals.h"

#include <bit>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "gtest/gtest.h"
#include "re2/re2.h"

#include "tests/unit/instruction_sets.h"

namespace nes {
namespace {

// Mostly numbers. The odd characters are the neighbours in ASCII of those that belong.
std::vector<std::string> RandomFields(std::mt19937& random) {
  const std::string odd = "..--/:+,e \x80\xB0";
  const size_t longest = random() % 2 == 0 ? 8 : 18;
  std::vector<std::string> fields(1 + (random() % Numerals::kCapacity));
  for (std::string& field : fields) {
    field.resize(random() % (longest + 1));
    for (char& character : field) character = "0123456789"[random() % 10];
    if (field.empty()) continue;
    if (random() % 2 == 0) field[random() % field.size()] = '.';
    if (random() % 4 == 0) field[0] = '-';
    if (random() % 4 == 0) field[random() % field.size()] = odd[random() % odd.size()];
  }
  return fields;
}

// What follows each field looks like more of it.
Numerals Gather(const std::vector<std::string>& fields) {
  Numerals numerals;
  for (size_t index = 0; index < fields.size(); ++index) {
    const std::string padded = fields[index] + "7.77777777777777";
    numerals.Set(index, {padded.data(), fields[index].size()});
  }
  return numerals;
}

void ExpectIntegers(const std::vector<std::string>& fields, int64_t least, int64_t most) {
  static const RE2 syntax(R"(-?\d+)");
  Numerals numerals = Gather(fields);
  const bool has_read_all = numerals.ReadIntegers(fields.size(), {}, least, most);
  bool all_are_usual = true;
  for (size_t index = 0; index < fields.size(); ++index) {
    const std::string& field = fields[index];
    int64_t value = 0;
    const bool is_usual = field.size() <= 16 && RE2::FullMatch(field, syntax) &&
                          absl::SimpleAtoi(field, &value) && value >= least && value <= most;
    ASSERT_EQ(numerals.values[index], is_usual ? value : Numerals::kUnread) << field;
    all_are_usual &= is_usual;
  }
  EXPECT_EQ(has_read_all, all_are_usual);
}

// Returns how many were read.
size_t ExpectDecimals(const std::vector<std::string>& fields) {
  static const RE2 syntax(R"(-?(\d+\.?\d*|\.\d+))");
  Numerals numerals = Gather(fields);
  numerals.ReadDecimals(fields.size(), {});
  size_t read = 0;
  for (size_t index = 0; index < fields.size(); ++index) {
    if (numerals.values[index] == Numerals::kUnread) continue;
    ++read;
    const char* const field = fields[index].c_str();
    const auto value = std::bit_cast<double>(numerals.values[index]);
    EXPECT_TRUE(RE2::FullMatch(field, syntax)) << field;
    EXPECT_EQ(value, std::strtod(field, nullptr)) << field;
    EXPECT_EQ(static_cast<float>(value), std::strtof(field, nullptr)) << field;
  }
  return read;
}

TEST(Numerals, ReadExactlyTheUsualIntegers) {
  WithEachInstructionSet([] {
    std::mt19937 random(1);
    ExpectIntegers({"-129", "-128", "127", "128", "-", "-0"}, INT8_MIN, INT8_MAX);
    ExpectIntegers({"1", "2", "9999999999999999"}, 0, INT64_MAX);
    for (int round = 0; round < 100; ++round) {
      ExpectIntegers(RandomFields(random), INT64_MIN, INT64_MAX);
      ExpectIntegers(RandomFields(random), 0, UINT32_MAX);
    }
  });
}

TEST(Numerals, ReadDecimalsAsTheCLibraryDoes) {
  WithEachInstructionSet([] {
    std::mt19937 random(2);
    EXPECT_EQ(ExpectDecimals({"0", "-1.5", ".5", "5.", "1234567.12345678", "9007199254740993"}), 6);
    EXPECT_EQ(ExpectDecimals({"", ".", "-", "-.", "1.2.3", "1-2", "1234567.123456789"}), 0);
    for (int round = 0; round < 300; ++round) ExpectDecimals(RandomFields(random));
  });
}

TEST(Numerals, FollowTheRules) {
  WithEachInstructionSet([] {
    Numerals numerals = Gather({"0,5", "0.5", "007", "-01", "1234567890123456"});
    EXPECT_FALSE(numerals.ReadDecimals(5, {.decimal_mark = ',', .is_wary = true}));
    EXPECT_EQ(std::bit_cast<double>(numerals.values[0]), 0.5);
    for (size_t index = 1; index < 5; ++index) EXPECT_EQ(numerals.values[index], Numerals::kUnread);
  });
}

}  // namespace
}  // namespace nes
