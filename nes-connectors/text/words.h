// The words that data has for NULL, TRUE and FALSE. Case and blanks around them do not count.
#pragma once

#include <optional>

#include "absl/strings/string_view.h"

namespace nes {

// NULL, NA, N/A, None, a dash and the like. Blanks alone are one too.
bool IsNullWord(absl::string_view text);

// What a spreadsheet shows for a formula without a result, such as #DIV/0!.
bool IsSpreadsheetError(absl::string_view text);

// What labels a row that sums up the others.
bool IsTotalWord(absl::string_view text);

// true, t, yes, y, on, 1 and their opposites, and true and false in a few other languages.
std::optional<bool> ReadBooleanWord(absl::string_view text);

}  // namespace nes
