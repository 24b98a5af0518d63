#include "nes-common/data/array.h"

#include <string>

#include "gtest/gtest.h"

#include "nes-common/conversion/parse_nested.h"
#include "nes-common/conversion/printing/print_value.h"

namespace nes {
namespace {

std::string Pack(Type element_type, absl::string_view json) {
  Arena arena;
  Text packed;
  EXPECT_TRUE(ParseNested(ArrayOf(element_type), arena.Copy(json), arena, packed)) << json;
  return std::string(packed.view());
}

Text ViewOf(const std::string& bytes) { return {.data = bytes.data(), .size = bytes.size()}; }

TEST(Array, HasTheDocumentedLayout) {
  EXPECT_EQ(Pack(Type::kInt16, " [] "), "");
  EXPECT_EQ(Pack(Type::kInt16, "[1, 258]"), std::string("\4\0\0\0\1\0\2\1", 8));
  EXPECT_EQ(Pack(Type::kInt16, "[null, 3]"), std::string("\5\0\0\0\2\0\0\3\0", 9));
  EXPECT_EQ(Pack(Type::kText, R"(["hi", ""])"), std::string("\4\0\0\0\2\0\0\0\2\0\0\0hi", 14));
}

TEST(Array, IsMalformedIfCutShort) {
  for (const Type type : {Type::kFloat32, Type::kText}) {
    const std::string packed = Pack(type, "[10, null, 300]");
    for (size_t size = 1; size < packed.size(); ++size) {
      EXPECT_FALSE(ArrayView(type, {.data = packed.data(), .size = size}).is_well_formed());
    }
  }
}

TEST(Array, StaysWithinDamagedBytes) {
  const std::string packed = Pack(Type::kJson, "[10, null, [300]]");
  for (size_t position = 0; position < packed.size(); ++position) {
    std::string damaged = packed;
    damaged[position] = '\x7F';
    const ArrayView array(Type::kJson, ViewOf(damaged));
    for (size_t index = 0; index < array.size(); ++index) {
      const absl::string_view element = array.BytesOf(index);
      EXPECT_LE(element.data() + element.size(), damaged.data() + damaged.size());
    }
    Text value = ViewOf(damaged);
    std::string printed;
    PrinterFor(ArrayOf(Type::kJson))({.values = &value}, 0, printed);
    Arena arena;
    EXPECT_TRUE(ParseNested(Type::kJson, arena.Copy(printed), arena, value)) << printed;
  }
}

}  // namespace
}  // namespace nes
