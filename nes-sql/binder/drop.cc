#include "nes-sql/binder/drop.h"

#include <algorithm>
#include <vector>

#include "absl/strings/numbers.h"

#include "nes-common/suggestion.h"
#include "nes-sql/binder/lookup.h"
#include "nes-sql/streams/stream_binder.h"

namespace nes::sql {
namespace {

template <typename Entry>
absl::Status DropEntry(const Drop& drop, std::vector<Entry>& entries, absl::string_view kind) {
  const auto is_meant = [&](const Entry& entry) {
    return !MatchName(drop.target.name, {entry.name}).empty();
  };
  if (drop.if_exists && std::ranges::none_of(entries, is_meant)) return absl::OkStatus();
  NES_ASSIGN_OR_RETURN(const size_t index, LookUpEntry(drop.target, entries, kind));
  entries.erase(entries.begin() + static_cast<ptrdiff_t>(index));
  return absl::OkStatus();
}

absl::Status DropPhysicalSource(const Drop& drop, Catalog& catalog) {
  uint64_t id = 0;
  if (!absl::SimpleAtoi(drop.target.name.spelling, &id)) {
    return ErrorAt(drop.target.location,
                   "A physical source is dropped by its id, which SHOW PHYSICAL SOURCES gives.");
  }
  const auto is_meant = [&](const PhysicalSource& physical) {
    return physical.id == id;
  };
  for (LogicalSource& source : catalog.sources) {
    if (std::ranges::none_of(source.physical_sources, is_meant)) continue;
    NES_RETURN_IF_ERROR(RefuseStream(source, drop.target.location));
    std::erase_if(source.physical_sources, is_meant);
    return absl::OkStatus();
  }
  if (drop.if_exists) return absl::OkStatus();
  return ErrorAt(drop.target.location,
                 "There is no physical source %d. SHOW PHYSICAL SOURCES lists them.", id);
}

absl::Status DropLogicalSource(const Drop& drop, Catalog& catalog) {
  if (const LogicalSource* stream = FindDroppedStream(drop, catalog))
    return RefuseStream(*stream, drop.target.location);
  return DropEntry(drop, catalog.sources, "source");
}

absl::Status DropStream(const Drop& drop, Catalog& catalog) {
  if (FindDroppedStream(drop, catalog) != nullptr)
    return DropEntry(drop, catalog.sources, "stream");
  std::vector<LogicalSource> streams = catalog.sources;
  std::erase_if(streams, [](const auto& source) { return source.FindHistory() == nullptr; });
  return DropEntry(drop, streams, "stream");  // For its error.
}

absl::Status DropWorker(const Drop& drop, absl::Span<const std::string> registered,
                        Catalog& catalog) {
  const auto& [name, location] = drop.target;
  if (catalog.workers.contains(name.spelling)) {
    if (const std::optional<std::string> user = FindUserOfWorker(catalog, name.spelling)) {
      return ErrorAt(location, "The worker `%s` is needed by %s. Drop or replace that first.",
                     name.spelling, *user);
    }
    catalog.workers.erase(name.spelling);
    return absl::OkStatus();
  }
  if (drop.if_exists) return absl::OkStatus();
  if (std::ranges::count(registered, name.spelling) > 0) {
    return ErrorAt(location,
                   "No CREATE WORKER has declared `%s`, so there is nothing to drop. It leaves "
                   "when its process ends.",
                   name.spelling);
  }
  std::vector<std::string> names;
  names.reserve(catalog.workers.size());
  for (const auto& [declared, description] : catalog.workers) names.push_back(declared);
  return ErrorAt(location, "Unknown worker %s.%s", Excerpt(name.spelling),
                 names.empty() ? " None has been declared." : Suggest(name.spelling, names));
}

}  // namespace

const LogicalSource* FindDroppedStream(const Drop& drop, const Catalog& catalog) {
  const absl::StatusOr<size_t> index = LookUpEntry(drop.target, catalog.sources, "stream");
  const bool is_stream = index.ok() && catalog.sources[*index].FindHistory() != nullptr;
  return is_stream ? &catalog.sources[*index] : nullptr;
}

absl::Status DropDefinition(const Drop& drop, absl::Span<const std::string> registered_workers,
                            Catalog& catalog) {
  switch (drop.subject) {
    case Subject::kLogicalSource:
      return DropLogicalSource(drop, catalog);
    case Subject::kStream:
      return DropStream(drop, catalog);
    case Subject::kPhysicalSource:
      return DropPhysicalSource(drop, catalog);
    case Subject::kSink:
      return DropEntry(drop, catalog.sinks, "sink");
    case Subject::kTable:
      return DropEntry(drop, catalog.tables, "table");
    case Subject::kWorker:
      return DropWorker(drop, registered_workers, catalog);
    case Subject::kEngine:
      return DropEntry(drop, catalog.engines, "engine");
    case Subject::kModel:
      return DropEntry(drop, catalog.models, "model");
    case Subject::kQuery:
    case Subject::kFunction:
      break;
  }
  NES_UNREACHABLE();
}

}  // namespace nes::sql
