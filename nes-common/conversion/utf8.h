// Text values are bytes. These helpers serve the places that must show them as characters.
#pragma once

#include <cstddef>
#include <string>

#include "absl/strings/string_view.h"

namespace nes {

inline constexpr absl::string_view kByteOrderMark = "\xEF\xBB\xBF";

// The length of the well-formed UTF-8 character at the start of `text`, or 0 if there is none.
size_t CharacterLength(absl::string_view text);

// These take any bytes. A character is a byte and the continuation bytes that follow it.
size_t CountCharacters(absl::string_view text);
// The size of the first `count` characters, or of all if there are fewer.
size_t SizeOfCharacters(absl::string_view text, size_t count);

// REQUIRES: `character` is one well-formed character.
char32_t DecodeCharacter(absl::string_view character);
void AppendCharacter(char32_t code_point, std::string& output);

// `text` with control characters and malformed bytes escaped, so that it cannot steer a terminal.
std::string Printable(absl::string_view text);

// Appends `text` as a JSON string. Malformed bytes become U+FFFD, so the result is always valid.
void AppendJsonString(absl::string_view text, std::string& output);

}  // namespace nes
