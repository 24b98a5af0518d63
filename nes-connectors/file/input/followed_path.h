#pragma once

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"

#include "nes-connectors/live/live_source.h"

namespace nes {

// Reads whichever regular file has the name `path`, from its start and without end, as `tail -F`
// does. It reports kRestart when that file is emptied, or once it is finished after another has
// taken its name. A missing file is waited for. Text has a `terminator` for its records.
absl::StatusOr<std::unique_ptr<LiveInput>> FollowPath(std::string path,
                                                      std::optional<char> terminator,
                                                      const ConnectorContext& context);

}  // namespace nes
