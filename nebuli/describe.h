#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"

#include "nebuli/client.h"

namespace nes {

// Prints the statements that would declare the file, and its first rows as a comment, so that the
// whole is a script. `options` are the source's, each as NAME=VALUE.
absl::Status DescribeFile(const Client& client, const std::string& path,
                          const std::vector<std::string>& options);

}  // namespace nes
