#include "nes-runtime/sharing/shared_sources.h"

#include <utility>

#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-runtime/sharing/shared_source.h"

namespace nes {
namespace {

bool ReadAlike(const plan::Source& one, const plan::Source& other) {
  return one.schema == other.schema && one.is_inferred == other.is_inferred &&
         one.twin == other.twin &&
         one.connector.Identity(/*and_format=*/true) ==
             other.connector.Identity(/*and_format=*/true);
}

}  // namespace

// Opening the source reports any error.
bool SharedSources::Admits(const Connector& connector, const ConnectorContext& context) {
  const SourceConnector* type = Registry<SourceConnector>::Find(connector.type);
  if (type == nullptr || type->list == nullptr) return type != nullptr;
  const absl::StatusOr<std::vector<SourcePart>> parts = type->list(connector.options, context);
  return parts.ok() && parts->front().is_shared;
}

absl::StatusOr<std::unique_ptr<Intake>> SharedSources::Join(const plan::Source& source,
                                                            const ConnectorContext& context) {
  const Options::Values bytes = source.connector.Identity(/*and_format=*/false);
  const std::scoped_lock lock(mutex_);
  for (auto [entry, end] = sources_.equal_range(bytes); entry != end; ++entry) {
    const std::shared_ptr<SharedSource> open = entry->second.lock();
    if (open == nullptr || !ReadAlike(open->plan(), source)) continue;
    std::unique_ptr<Intake> intake = open->Join(source.connector.options);
    if (intake == nullptr) continue;
    if (source.must_end) return plan::WouldWaitForEver(Excerpt(intake->name()));
    return intake;
  }
  NES_ASSIGN_OR_RETURN(std::unique_ptr<Intake> own, OpenOwnIntake(source, context));
  const auto opened = std::make_shared<SharedSource>(source, std::move(own), context.io, quota_);
  std::erase_if(sources_, [](const auto& entry) { return entry.second.expired(); });
  sources_.emplace(bytes, opened);
  return opened->Join(source.connector.options);
}

std::optional<plan::Source> SharedSources::FindInferred(const Connector& connector) {
  const std::scoped_lock lock(mutex_);
  for (auto [entry, end] = sources_.equal_range(connector.Identity(/*and_format=*/false));
       entry != end; ++entry) {
    const std::shared_ptr<SharedSource> open = entry->second.lock();
    if (open != nullptr && open->is_open() && open->plan().is_inferred) return open->plan();
  }
  return std::nullopt;
}

}  // namespace nes
