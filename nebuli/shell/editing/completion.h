// What the Tab key does.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

#include "nebuli/shell/editing/vocabulary.h"

namespace nes {

struct Completion {
  std::string typed;        // The beginning of a word, just before the cursor.
  std::string replacement;  // For that: as much as all choices share.
  std::vector<std::string> choices;
};

// Takes the input on either side of the cursor. Within single quotes and after `run`, completes the
// name of a file on this machine.
Completion Complete(absl::string_view before, absl::string_view after,
                    const Vocabulary& vocabulary);

// In columns, without a final line feed.
std::string ListChoices(const std::vector<std::string>& choices, size_t width);

}  // namespace nes
