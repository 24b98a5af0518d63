#include <bit>
#include <cmath>
#include <random>
#include <type_traits>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"

#include "nes-common/conversion/parse_nested.h"
#include "nes-common/data/type_dispatch.h"
#include "tests/fuzz/reading.h"

namespace nes::test {
namespace {

using Pieces = std::vector<std::string>;

// What readers give a meaning to.
const Pieces kTextPieces = {"a",  "b",    ",",  ";",  "\t",  "|",   "\"",
                            "\n", "\r",   " ",  "#",  "# ",  "é",   "\xEF\xBB\xBF",
                            "\\", "NULL", "c0", "c1", "1,5", "007", "sep=;",
                            "{",  "}"};
const Pieces kJsonPieces = {"{",
                            "}",
                            "[",
                            "]",
                            ",",
                            ":",
                            "\"",
                            "\\",
                            "\n",
                            " ",
                            R"({"c0":1})",
                            R"("c1":)",
                            R"({"c0":2,"c1":"x"})",
                            "{\n \"c0\": 3\n}",
                            "null"};

std::string Join(const Pieces& pieces, size_t most, std::mt19937_64& random) {
  std::string text;
  for (size_t count = random() % (most + 1); count > 0; --count)
    text += pieces[random() % pieces.size()];
  return text;
}

Schema RandomSchema(std::mt19937_64& random) {
  const std::vector<Type> types = {
      Type::kText,      Type::kText,     Type::kText,   Type::kBoolean,         Type::kChar,
      Type::kInt8,      Type::kInt64,    Type::kUInt64, Type::kFloat32,         Type::kFloat64,
      Type::kTimestamp, Type::kInterval, Type::kJson,   ArrayOf(Type::kFloat64)};
  Schema schema(1 + (random() % 4));
  for (size_t index = 0; index < schema.size(); ++index) {
    schema[index] = {
        {"c" + std::to_string(index)}, types[random() % types.size()], random() % 3 > 0};
  }
  return schema;
}

Text RandomText(Type type, std::mt19937_64& random, Arena& arena) {
  if (type == Type::kText) return arena.Copy(Join(kTextPieces, 4, random));
  const Pieces values = type == Type::kJson
                            ? Pieces{R"({"k":[1,"a,\"b\n"]})", "\"x\"", "1.50", "[]"}
                            : Pieces{"[]", "[0.1]", "[1e300,null,-2]"};
  Text value;
  EXPECT_TRUE(ParseNested(type, arena.Copy(values[random() % values.size()]), arena, value));
  return value;
}

template <typename Stored>
Stored RandomValue(Type type, std::mt19937_64& random, Arena& arena) {
  if constexpr (std::is_same_v<Stored, Text>) {
    return RandomText(type, random, arena);
  } else if constexpr (std::is_floating_point_v<Stored>) {
    // With three decimals, a number may look like one with thousands.
    if (random() % 2 == 0) return static_cast<Stored>(random() % 100'000) / 1000;
    using Bits = std::conditional_t<sizeof(Stored) == 4, uint32_t, uint64_t>;
    return std::bit_cast<Stored>(static_cast<Bits>(random()));
  } else {
    if (type == Type::kBoolean) return random() % 2;
    // Not a line feed: its opening quote would be taken for upstream's lone one.
    if (type == Type::kChar) return static_cast<Stored>("a,\"# \t7-"[random() % 8]);
    const bool is_time = type == Type::kTimestamp || type == Type::kInterval;
    return static_cast<Stored>(is_time ? random() % 4'000'000'000'000'000
                                       : random() >> (random() % 64));
  }
}

Batch RandomBatch(const Schema& schema, std::mt19937_64& random, Arena& arena) {
  const Batch batch = AllocateBatch(schema, 1 + (random() % 8), arena);
  for (size_t column = 0; column < schema.size(); ++column) {
    DispatchOnStorage(schema[column].type, [&]<typename Stored>() {
      for (size_t row = 0; row < batch.size; ++row) {
        batch.columns[column].As<Stored>()[row] =
            RandomValue<Stored>(schema[column].type, random, arena);
        if (schema[column].nullable && random() % 4 == 0) batch.columns[column].SetNull(row);
      }
    });
  }
  return batch;
}

TEST(InputProperty, WhatWeWriteWeReadBackExactly) {
  std::mt19937_64 random(6);
  const std::vector<Options::Values> formats = {
      {}, {}, {{"format", "JSON"}}, {{"field_delimiter", "\t"}, {"tuple_delimiter", "\r\n"}}};
  for (int round = 0; round < 3000; ++round) {
    Arena arena;
    const Schema schema = RandomSchema(random);
    const Batch batch = RandomBatch(schema, random, arena);
    const Options::Values& options = formats[random() % formats.size()];
    const std::string written = Write(options, schema, batch);
    const ReadResult expected{.rows = Write({{"format", "JSON"}}, schema, batch)};
    for (const bool is_live : {false, true}) {
      for (const size_t block_size : {1 + (random() % 9), written.size()}) {
        ASSERT_EQ(Read(written, {.options = SourceOptions(options), .schema = schema}, block_size,
                       is_live),
                  expected)
            << testing::PrintToString(written) << " in blocks of " << block_size
            << (is_live ? ", live" : "");
      }
    }
  }
}

void ExpectCutsChangeNothing(const std::string& bytes, const Expectation& expected) {
  const ReadResult whole = Read(bytes, expected, bytes.size() + 1);
  for (size_t block_size = 1; block_size < bytes.size(); ++block_size) {
    ASSERT_EQ(Read(bytes, expected, block_size), whole)
        << testing::PrintToString(bytes) << " in blocks of " << block_size;
  }
}

std::string ToUtf16(const std::string& bytes) {
  std::string wide = "\xFF\xFE";
  for (const char byte : bytes) wide += {byte, '\0'};
  return wide;
}

TEST(InputProperty, CuttingAnyBytesAnywhereChangesNothing) {
  std::mt19937_64 random(7);
  const Schema schema = {{{"c0"}, Type::kInt64, true}, {{"c1"}, Type::kText, true}};
  for (int round = 0; round < 600 && !HasFailure(); ++round) {
    const bool is_json = round % 2 == 1;
    const Options::Values options = {{"format", is_json ? "JSON" : "CSV"}};
    std::string bytes = Join(is_json ? kJsonPieces : kTextPieces, 24, random);
    if (round % 7 == 0) bytes = ToUtf16(bytes);
    ExpectCutsChangeNothing(bytes, {.options = SourceOptions(options), .schema = schema});
    if (const auto inferred = Infer(bytes, options); inferred.ok())
      ExpectCutsChangeNothing(bytes, *inferred);
  }
}

TEST(InputProperty, ALiveSourceIsReadAlikeHoweverItsStartArrives) {
  const Schema schema = {{{"a"}, Type::kInt64, true}, {{"b"}, Type::kInt64, true}};
  const std::vector<std::pair<Options::Values, std::string>> inputs = {
      {{{"skip_rows", "2"}}, "boot\n7,7\nb,a\n2,1\n"},
      {{}, "Export, hall 3\r\n\r\nB;A\r\n2;1\r\n"},
      {{}, ToUtf16("b\ta\r2\t1\r")},
      {{{"format", "JSON"}}, "{\n \"a\": 1,\n \"parts\": [\n {\"a\": 99}\n ], \"b\": 2\n}\n"},
  };
  for (const auto& [options, bytes] : inputs) {
    for (size_t block_size = 1; block_size <= bytes.size(); ++block_size) {
      ASSERT_EQ(Read(bytes, {.options = SourceOptions(options), .schema = schema}, block_size,
                     /*is_live=*/true),
                ReadResult{.rows = "{\"a\":1,\"b\":2}\n"})
          << bytes << " in blocks of " << block_size;
    }
  }
}

TEST(InputProperty, WindowsTextIsDecodedEvenAfterTheSample) {
  const Expectation expected{.options = SourceOptions({}),
                             .schema = {{{"name"}, Type::kText, false}}};
  const std::string filler(kSampleSize, 'a');
  for (const std::string name : {"K\xFChl", "Kühl"}) {
    for (const size_t block_size : {kSampleSize + 2, kSampleSize + 3, kSampleSize + 4}) {
      const std::string rows =
          Read(absl::StrCat(filler, "\n", name, "\n"), expected, block_size).rows;
      EXPECT_EQ(rows.substr(rows.find('\n') + 1), "{\"name\":\"Kühl\"}\n");
    }
  }
}

}  // namespace
}  // namespace nes::test
