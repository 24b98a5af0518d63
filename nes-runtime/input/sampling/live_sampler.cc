#include "nes-runtime/input/sampling/live_sampler.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

#include "nes-common/status.h"
#include "nes-runtime/input/sampling/source_shelf.h"
#include "nes-runtime/sharing/shared_sources.h"

namespace nes {
namespace {

constexpr absl::Duration kLongestWait = absl::Seconds(30);
constexpr absl::Duration kGatheringTime = absl::Seconds(1);
constexpr absl::Duration kRound = absl::Milliseconds(50);

}  // namespace

LiveSampler::~LiveSampler() {
  for (Part& part : parts_) context_.shelf->Put(part.connector, std::move(part.source));
}

absl::Status LiveSampler::Open(const Connector& connector) {
  std::unique_ptr<SampledSource> source = context_.shelf->Take(connector);
  if (source == nullptr) {
    ConnectorContext own = context_;
    if (SharedSources::Admits(connector, context_)) own.lease = context_.shared->MakeLease();
    NES_ASSIGN_OR_RETURN(std::unique_ptr<Source> opened, OpenSource(connector, own));
    source = std::make_unique<SampledSource>(std::move(opened), own.lease);
  }
  parts_.push_back({connector, std::move(source)});
  return absl::OkStatus();
}

absl::Status LiveSampler::Gather(const std::stop_token& stop, HasRows has_rows) {
  const auto is_complete = [](const Part& part) {
    return part.source->is_complete();
  };
  const auto is_enough = [&](const Part& part) {
    return has_rows(part.connector, *part.source);
  };
  const absl::Time deadline = absl::Now() + kLongestWait;
  absl::Time gathered = absl::InfiniteFuture();
  while (absl::Now() < deadline && !stop.stop_requested()) {
    const absl::Time end_of_round = absl::Now() + kRound;
    for (const Part& part : parts_) {
      NES_RETURN_IF_ERROR(part.source->ReadAhead(end_of_round));
      if (!part.source->start().bytes.empty())
        gathered = std::min(gathered, absl::Now() + kGatheringTime);
    }
    if (std::ranges::all_of(parts_, is_complete)) return absl::OkStatus();
    if (absl::Now() >= gathered && std::ranges::any_of(parts_, is_enough)) return absl::OkStatus();
  }
  if (const Connection state = parts_.empty() ? Connection() : source(0).connection();
      state.has_failed)
    return InvalidInput("Its columns cannot be inferred, since it %s.", state.description);
  return InvalidInput(
      "%s has sent no row in %d seconds, so its columns cannot be inferred. Declare them with "
      "SCHEMA(...).",
      parts_.empty() ? "The source" : source(0).name(), absl::ToInt64Seconds(kLongestWait));
}

}  // namespace nes
