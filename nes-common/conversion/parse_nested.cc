#include "nes-common/conversion/parse_nested.h"

#include <string>

#include "nes-common/conversion/from_json.h"
#include "nes-common/json/normalize.h"

namespace nes {

bool ParseNested(Type type, Text text, Arena& arena, Text& value) {
  std::string json;
  if (!AppendNormalizedJson(text.view(), json)) return false;
  if (type == Type::kJson) {
    value = arena.Copy(json);
    return true;
  }
  ArrayBuilder array(ElementOf(type));
  if (!AppendJsonElements(json, array)) return false;
  char* bytes = arena.Allocate<char>(array.packed_size());
  array.PackInto(bytes);
  value = {.data = bytes, .size = array.packed_size()};
  return true;
}

}  // namespace nes
