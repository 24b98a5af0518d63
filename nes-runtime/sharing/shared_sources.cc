#include "nes-runtime/sharing/shared_sources.h"

#include <utility>

#include "grpc/stored.pb.h"
#include "nes-common/ids.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-runtime/input/sampling/source_shelf.h"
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
                                                            const ConnectorContext& context,
                                                            bool is_durable) {
  const Options::Values bytes = source.connector.Identity(/*and_format=*/false);
  const std::scoped_lock lock(mutex_);
  for (auto [entry, end] = sources_.equal_range(bytes); entry != end; ++entry) {
    const std::shared_ptr<SharedSource> open = entry->second.lock();
    if (open == nullptr || !ReadAlike(open->plan(), source)) continue;
    std::unique_ptr<Intake> intake = open->Join(source.connector.options, is_durable);
    if (intake == nullptr) continue;
    if (source.must_end) return plan::WouldWaitForEver(Excerpt(intake->name()));
    return intake;
  }
  std::shared_ptr<Lease> lease =
      context.shelf == nullptr ? nullptr : context.shelf->FindLease(source.connector);
  if (lease == nullptr) lease = MakeLease();
  const std::shared_ptr<SourceLog> log = journal_ == nullptr ? nullptr : AddLog(lease);
  NES_ASSIGN_OR_RETURN(const auto opened, Open(source, context, std::move(lease), log));
  return opened->Join(source.connector.options, is_durable);
}

absl::StatusOr<std::unique_ptr<Intake>> SharedSources::Rejoin(const plan::Source& source,
                                                              const ConnectorContext& context,
                                                              const proto::StoredSource& stored) {
  const std::scoped_lock lock(mutex_);
  const std::shared_ptr<SourceLog> log = ProvideLog(stored.log());
  const auto join = [&](SharedSource& shared) {
    return shared.Join(source.connector.options, /*is_durable=*/true, stored.next_block());
  };
  for (auto [entry, end] = sources_.equal_range(source.connector.Identity(/*and_format=*/false));
       entry != end; ++entry) {
    const std::shared_ptr<SharedSource> open = entry->second.lock();
    if (open != nullptr && open->log() == log && open->is_open()) return join(*open);
  }
  NES_ASSIGN_OR_RETURN(const auto opened, Open(source, context, log->lease(), log));
  return join(*opened);
}

std::unique_ptr<SourceLog::Hold> SharedSources::HoldFor(const proto::StoredSource& stored) {
  const std::scoped_lock lock(mutex_);
  return std::make_unique<SourceLog::Hold>(ProvideLog(stored.log()), stored.next_block());
}

std::shared_ptr<Lease> SharedSources::MakeLease() const {
  return std::make_shared<Lease>(MakeUniqueNumber(), /*outlasts_restarts=*/journal_ != nullptr);
}

std::shared_ptr<SourceLog> SharedSources::AddLog(const std::shared_ptr<Lease>& lease) {
  std::erase_if(logs_, [](const auto& entry) { return entry.second.expired(); });
  auto log = std::make_shared<SourceLog>(*journal_, lease);
  logs_[lease->id()] = log;
  return log;
}

std::shared_ptr<SourceLog> SharedSources::ProvideLog(uint64_t id) {
  if (std::shared_ptr<SourceLog> log = logs_[id].lock()) return log;
  return AddLog(std::make_shared<Lease>(id, /*outlasts_restarts=*/true));
}

absl::StatusOr<std::shared_ptr<SharedSource>> SharedSources::Open(const plan::Source& source,
                                                                  ConnectorContext context,
                                                                  std::shared_ptr<Lease> lease,
                                                                  std::shared_ptr<SourceLog> log) {
  context.lease = std::move(lease);
  NES_ASSIGN_OR_RETURN(std::unique_ptr<Intake> own, log != nullptr
                                                        ? log->OpenIntake(source, context)
                                                        : OpenOwnIntake(source, context, {}));
  auto opened =
      std::make_shared<SharedSource>(source, std::move(own), std::move(log), context.io, quota_);
  std::erase_if(sources_, [](const auto& entry) { return entry.second.expired(); });
  sources_.emplace(source.connector.Identity(/*and_format=*/false), opened);
  return opened;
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
