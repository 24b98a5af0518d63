// The form in which JSON values are stored: valid UTF-8 without blanks between tokens, with strings
// escaped as AppendJsonString does it, and with numbers and the order of keys as they were written.
#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace nes {

// Appends the stored form of `text`. Appends nothing, and returns false, unless that is one JSON
// value, nested at most 128 deep. NaN and Infinity, which Python writes, become strings.
bool AppendNormalizedJson(absl::string_view text, std::string& output);

// Appends the characters of a JSON string, or the text of any other value.
void AppendUnquotedJson(absl::string_view json, std::string& output);

}  // namespace nes
