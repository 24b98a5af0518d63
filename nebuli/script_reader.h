#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "grpc/client.pb.h"

namespace nes {

struct ScriptArguments {
  std::vector<std::string> files;  // "-" is standard input.
  std::vector<std::string> texts;  // From -e. They follow the files.
  std::string placement;
};

// A file is SQL or YAML by its ending or, if that is neither, by how it begins.
absl::StatusOr<proto::Script> ReadScript(const ScriptArguments& arguments);

}  // namespace nes
