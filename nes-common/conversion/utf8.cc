#include "nes-common/conversion/utf8.h"

#include <algorithm>
#include <cstdint>

#include "absl/strings/str_format.h"

namespace nes {
namespace {

bool IsContinuation(char byte) { return (static_cast<uint8_t>(byte) & 0xC0) == 0x80; }

// The backslash escape that C and JSON share for `character`, or null.
const char* ShortEscape(char character) {
  switch (character) {
    case '\n':
      return "\\n";
    case '\r':
      return "\\r";
    case '\t':
      return "\\t";
    default:
      return nullptr;
  }
}

bool IsPlainInJson(char byte) {
  return static_cast<signed char>(byte) >= ' ' && byte != '"' && byte != '\\';
}

bool StartsWithControl(absl::string_view character) {
  const auto first = static_cast<uint8_t>(character[0]);
  if (first == 0xC2) return static_cast<uint8_t>(character[1]) < 0xA0;
  return first < 0x20 || first == 0x7F;
}

}  // namespace

size_t CharacterLength(absl::string_view text) {
  if (text.empty()) return 0;
  const auto first = static_cast<uint8_t>(text[0]);
  if (first < 0x80) return 1;
  if (first < 0xC2 || first > 0xF4) return 0;
  size_t length = 2;
  if (first >= 0xE0) length = first >= 0xF0 ? 4 : 3;
  if (text.size() < length || !std::ranges::all_of(text.substr(1, length - 1), IsContinuation)) {
    return 0;
  }
  const auto second = static_cast<uint8_t>(text[1]);
  const bool overlong = (first == 0xE0 && second < 0xA0) || (first == 0xF0 && second < 0x90);
  const bool surrogate = first == 0xED && second > 0x9F;
  const bool too_large = first == 0xF4 && second > 0x8F;
  return overlong || surrogate || too_large ? 0 : length;
}

size_t CountCharacters(absl::string_view text) {
  return text.size() - std::ranges::count_if(text, IsContinuation);
}

size_t SizeOfCharacters(absl::string_view text, size_t count) {
  size_t size = 0;
  for (; count > 0 && size < text.size(); --count) {
    ++size;
    while (size < text.size() && IsContinuation(text[size])) ++size;
  }
  return size;
}

char32_t DecodeCharacter(absl::string_view character) {
  char32_t code_point = static_cast<uint8_t>(character[0]);
  if (character.size() > 1) code_point &= 0x7FU >> character.size();
  for (const char byte : character.substr(1)) code_point = (code_point << 6) | (byte & 0x3F);
  return code_point;
}

void AppendCharacter(char32_t code_point, std::string& output) {
  if (code_point < 0x80) {
    output += static_cast<char>(code_point);
    return;
  }
  int continuations = 1;
  if (code_point >= 0x800) continuations = code_point >= 0x10000 ? 3 : 2;
  output += static_cast<char>((0xFF80U >> continuations) | (code_point >> (6 * continuations)));
  while (continuations-- > 0) {
    output += static_cast<char>(0x80 | ((code_point >> (6 * continuations)) & 0x3F));
  }
}

std::string Printable(absl::string_view text) {
  std::string result;
  while (!text.empty()) {
    size_t length = CharacterLength(text);
    if (length > 0 && !StartsWithControl(text)) {
      result.append(text.data(), length);
    } else if (const char* escape = ShortEscape(text[0])) {
      result += escape;
    } else {
      absl::StrAppendFormat(&result, "\\x%02X", static_cast<uint8_t>(text[0]));
      length = 1;
    }
    text.remove_prefix(length);
  }
  return result;
}

void AppendJsonString(absl::string_view text, std::string& output) {
  output += '"';
  while (true) {
    const size_t plain = std::ranges::find_if_not(text, IsPlainInJson) - text.begin();
    output.append(text.data(), plain);
    text.remove_prefix(plain);
    if (text.empty()) break;
    const char first = text[0];
    const size_t length = CharacterLength(text);
    if (length == 0) {
      output += "\xEF\xBF\xBD";
    } else if (first == '"' || first == '\\') {
      output += {'\\', first};
    } else if (const char* escape = ShortEscape(first)) {
      output += escape;
    } else if (static_cast<uint8_t>(first) < 0x20) {
      absl::StrAppendFormat(&output, "\\u%04x", first);
    } else {
      output.append(text.data(), length);
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  output += '"';
}

}  // namespace nes
