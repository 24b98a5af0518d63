#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-common/file/file_root.h"
#include "nes-common/options.h"

namespace nes {

// The paths that a client's options give, ready for a library. Those that are not given are empty.
struct TlsFiles {
  std::string authorities;
  std::string certificate;
  std::string key;

  static std::vector<OptionDeclaration> Declare();

  // Fails if one cannot be read, or is given though the connection does not use TLS.
  static absl::StatusOr<TlsFiles> Find(const Options& options, bool uses_tls,
                                       const FileRoot& files);
};

}  // namespace nes
