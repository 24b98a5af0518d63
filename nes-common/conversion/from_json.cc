#include "nes-common/conversion/from_json.h"

#include "nes-common/json/json_parts.h"
#include "nes-common/json/normalize.h"

namespace nes {

Text UnquoteJson(absl::string_view json, std::string& buffer) {
  buffer.clear();
  AppendUnquotedJson(json, buffer);
  const size_t size = buffer.size();
  buffer.append(kTextPadding, '\0');
  return {.data = buffer.data(), .size = size};
}

bool AppendJsonElements(absl::string_view json, ArrayBuilder& array) {
  JsonParts parts(json);
  if (!parts.is_array()) return false;
  const Type type = array.element_type();
  std::string buffer;
  return DispatchOnParser(type, [&]<typename Stored>(auto parse) {
    while (const std::optional<JsonParts::Part> part = parts.Next()) {
      if (part->value == "null") {
        array.AppendNull();
      } else if (type == Type::kJson) {
        array.AppendBytes(part->value);
      } else {
        Stored value{};
        if (!ParseUnquoted(type, parse, UnquoteJson(part->value, buffer), value)) return false;
        array.Append(value);
      }
    }
    return true;
  });
}

}  // namespace nes
