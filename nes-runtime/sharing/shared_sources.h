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
#include "nes-runtime/journal/source_log.h"

namespace nes {

class SharedSource;

// The live sources that a worker's queries have open. Queries that would read the same bytes in the
// same way have one connection, and parse them once. It is opened for the first of them, and closed
// after the last. Safe for concurrent use.
class SharedSources {
 public:
  // `quota` is how many bytes a query may lag behind the fastest on its source. `journal` is null,
  // or must outlive the sources.
  SharedSources(uint64_t quota, Journal* journal) : quota_(quota), journal_(journal) {}

  // Whether the source is of a kind that is shared.
  static bool Admits(const Connector& connector, const ConnectorContext& context);

  // The intake gets the records that come from now on. REQUIRES: Admits.
  absl::StatusOr<std::unique_ptr<Intake>> Join(const plan::Source& source,
                                               const ConnectorContext& context, bool is_durable);

  // After a restart, and before any source has started: it goes on where it was saved.
  absl::StatusOr<std::unique_ptr<Intake>> Rejoin(const plan::Source& source,
                                                 const ConnectorContext& context,
                                                 const proto::StoredSource& stored);

  // Keeps what Rejoin will need.
  std::unique_ptr<SourceLog::Hold> HoldFor(const proto::StoredSource& stored);

  // For a source that is new.
  std::shared_ptr<Lease> MakeLease() const;

  // How an open source with the same bytes is read, if its columns were inferred.
  std::optional<plan::Source> FindInferred(const Connector& connector);

 private:
  // These need the lock.
  std::shared_ptr<SourceLog> AddLog(const std::shared_ptr<Lease>& lease);
  std::shared_ptr<SourceLog> ProvideLog(uint64_t id);
  absl::StatusOr<std::shared_ptr<SharedSource>> Open(const plan::Source& source,
                                                     ConnectorContext context,
                                                     std::shared_ptr<Lease> lease,
                                                     std::shared_ptr<SourceLog> log);

  const uint64_t quota_;
  Journal* const journal_;
  std::mutex mutex_;
  std::multimap<Options::Values, std::weak_ptr<SharedSource>> sources_;  // By their bytes.
  std::map<uint64_t, std::weak_ptr<SourceLog>> logs_;
};

}  // namespace nes
