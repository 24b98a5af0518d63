// Patterns that stand for several files.
//
// Within a name, `*`, `?` and `[...]` work as in a shell, and match no leading dot. A name that is
// just `**` stands for any number of folders, other than hidden ones and links. A backslash is an
// ordinary character; `[*]` matches a star.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "nes-common/file/file_root.h"

namespace nes {

inline constexpr size_t kMostMatches = 5000;

bool LooksLikePattern(absl::string_view path);

// The regular files that match, in natural order, as paths for `root` to open. Fails if there are
// none or more than kMostMatches, if a match leads out of `root`, or if a folder cannot be listed.
absl::StatusOr<std::vector<std::string>> ExpandPattern(const FileRoot& root,
                                                       const std::string& pattern);

}  // namespace nes
