// The helpful parts of an error message.
#pragma once

#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace nes {

// The candidate that `typed` most likely misspells, if any is close. Case does not count.
std::optional<std::string> ClosestMatch(absl::string_view typed,
                                        absl::Span<const std::string> candidates);

// A sentence to follow "Unknown x.": "Did you mean `y`?", or else a list of the candidates. Starts
// with a blank, and is empty if there are no candidates.
std::string Suggest(absl::string_view typed, absl::Span<const std::string> candidates);

// Untrusted text made fit for a message: in quotes, shortened, with control characters escaped.
std::string Excerpt(absl::string_view text);

// "1 row", "2 rows"
std::string CountOf(uint64_t count, absl::string_view noun);

}  // namespace nes
