#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-common/file/file_root.h"
#include "nes-common/options.h"

namespace nes {

// The parameters of a connection, by libpq's names.
using PostgresKeywords = std::map<std::string, std::string>;

// A server, and how to log in there.
struct PostgresServer {
  Options options;
  FileRoot files;

  static std::vector<OptionDeclaration> Declare();

  // Checks what can be without connecting.
  static absl::StatusOr<PostgresServer> Find(const Options& options, const FileRoot& files);

  // Fetches the password anew, and the result has it.
  absl::StatusOr<PostgresKeywords> ListKeywords() const;
};

}  // namespace nes
