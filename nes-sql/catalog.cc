#include "nes-sql/catalog.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

#include "nes-plan/history.h"

namespace nes {

const Connector* LogicalSource::FindHistory() const {
  const bool is_stream = !physical_sources.empty() && IsStream(physical_sources[0].connector);
  return is_stream ? &physical_sources[0].connector : nullptr;
}

std::optional<std::string> FindUserOfWorker(const Catalog& catalog, const std::string& worker) {
  for (const LogicalSource& source : catalog.sources) {
    for (const PhysicalSource& physical : source.physical_sources) {
      if (physical.connector.host() != worker) continue;
      if (IsStream(physical.connector))
        return absl::StrCat("the stream `", source.name.spelling, "`");
      return absl::StrCat("physical source ", physical.id, " of `", source.name.spelling, "`");
    }
  }
  for (const NamedSink& sink : catalog.sinks) {
    if (sink.connector.host() == worker) return absl::StrCat("the sink `", sink.name.spelling, "`");
  }
  for (const Table& table : catalog.tables) {
    if (table.source.host() == worker) return absl::StrCat("the table `", table.name.spelling, "`");
  }
  for (const Engine& engine : catalog.engines) {
    if (engine.host() == worker) return absl::StrCat("the engine `", engine.name.spelling, "`");
  }
  for (const auto& [name, description] : catalog.workers) {
    if (name != worker && std::ranges::count(description.downstream, worker) > 0) {
      return absl::StrCat("the worker `", name, "`");
    }
  }
  return std::nullopt;
}

}  // namespace nes
