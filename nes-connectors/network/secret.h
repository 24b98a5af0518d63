// A password or a token. Scripts and plans only say where it is, and the worker fetches it anew for
// each connection.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-common/file/file_root.h"
#include "nes-common/options.h"

namespace nes {

// NAME_file and NAME_env.
std::vector<OptionDeclaration> SecretOptions(const std::string& name);

// Nothing if neither option is given. No error shows the secret.
absl::StatusOr<std::optional<std::string>> ReadSecret(const Options& options,
                                                      const std::string& name,
                                                      const FileRoot& files);

}  // namespace nes
