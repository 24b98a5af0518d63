#pragma once

#include <string>
#include <vector>

#include "absl/types/span.h"

#include "nebuli/shell/editing/vocabulary.h"

namespace nes {

// What may come next in a statement. Each ends in what should follow it, such as a blank.
struct Candidates {
  std::vector<std::string> keywords;  // These may be written in the case that the user has begun.
  std::vector<std::string> names;
};

// Takes the statement's tokens on either side of the word being typed, in upper case.
Candidates FindCandidates(absl::Span<const std::string> before, absl::Span<const std::string> after,
                          const Vocabulary& vocabulary);

}  // namespace nes
