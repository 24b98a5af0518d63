#include "nes-connectors/json/splitting/measure_object.h"

#include <bitset>
#include <random>
#include <string>
#include <vector>

#include "gtest/gtest.h"

#include "tests/unit/instruction_sets.h"

namespace nes {
namespace {

// The position of the quote that closes a string, or of the line feed that shows it to be broken.
size_t FindEndOfString(absl::string_view bytes, size_t from) {
  size_t index = from;
  while (index < bytes.size() && bytes[index] != '"' && bytes[index] != '\n') {
    index += bytes[index] == '\\' ? 2 : 1;
  }
  return index;
}

std::optional<size_t> MeasureByteByByte(absl::string_view bytes) {
  std::bitset<256> is_array;  // For each level. Deeper ones are refused later.
  size_t depth = 0;
  char previous = ':';
  for (size_t index = 0; index < bytes.size(); ++index) {
    const char byte = bytes[index];
    if (static_cast<uint8_t>(byte) <= ' ') continue;
    if (byte == '"') {
      index = FindEndOfString(bytes, index + 1);
    } else if (byte == '{' || byte == '[') {
      const bool may_be_value = previous == ':' || previous == '[' ||
                                (previous == ',' && is_array[depth % is_array.size()]);
      if (byte == '{' && !may_be_value) return index;
      is_array[++depth % is_array.size()] = byte == '[';
    } else if ((byte == '}' || byte == ']') && --depth == 0) {
      return index + 1;
    }
    previous = byte;
  }
  return std::nullopt;
}

TEST(MeasureObject, AgreesWithAPlainLoop) {
  const std::vector<std::string> pieces = {
      R"("a":{)", R"("b":[)", R"("}")", R"("\"")", "\"", "\\", "{",
      "}",        "]",        ",",      ":",       " ",  "\n", std::string(29, '1')};
  WithEachInstructionSet([&] {
    std::mt19937 random(1);
    for (int round = 0; round < 20'000; ++round) {
      std::string text = "{";
      for (int count = round % 40; count > 0; --count) text += pieces[random() % pieces.size()];
      ASSERT_EQ(MeasureObject(text), MeasureByteByByte(text)) << text;
    }
  });
}

}  // namespace
}  // namespace nes
