#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-plan/operators/source.h"
#include "nes-runtime/input/intake.h"

namespace nes {

class SharedSource;

// The live sources that a worker's queries have open. Queries that would read the same bytes in the
// same way have one connection, and parse them once. It is opened for the first of them, and closed
// after the last. Safe for concurrent use.
class SharedSources {
 public:
  // `quota` is how many bytes a query may lag behind the fastest on its source.
  explicit SharedSources(uint64_t quota) : quota_(quota) {}

  // Whether the source is of a kind that is shared.
  static bool Admits(const Connector& connector, const ConnectorContext& context);

  // The intake gets the records that come from now on. REQUIRES: Admits.
  absl::StatusOr<std::unique_ptr<Intake>> Join(const plan::Source& source,
                                               const ConnectorContext& context);

  // How an open source with the same bytes is read, if its columns were inferred.
  std::optional<plan::Source> FindInferred(const Connector& connector);

 private:
  const uint64_t quota_;
  std::mutex mutex_;
  std::multimap<Options::Values, std::weak_ptr<SharedSource>> sources_;  // By their bytes.
};

}  // namespace nes
