#include "nes-runtime/input/sampling/source_shelf.h"

#include <algorithm>
#include <utility>

#include "absl/time/clock.h"

namespace nes {
namespace {

constexpr absl::Duration kShelfLife = absl::Minutes(1);

}  // namespace

void SourceShelf::Put(const Connector& connector, std::unique_ptr<SampledSource> source) {
  const std::scoped_lock lock(mutex_);
  entries_.push_back(
      {connector.Identity(/*and_format=*/false), absl::Now() + kShelfLife, std::move(source)});
}

std::unique_ptr<SampledSource> SourceShelf::Take(const Connector& connector) {
  const std::scoped_lock lock(mutex_);
  const auto entry =
      std::ranges::find(entries_, connector.Identity(/*and_format=*/false), &Entry::identity);
  if (entry == entries_.end()) return nullptr;
  std::unique_ptr<SampledSource> source = std::move(entry->source);
  entries_.erase(entry);
  return source;
}

std::shared_ptr<Lease> SourceShelf::FindLease(const Connector& connector) {
  const std::scoped_lock lock(mutex_);
  const auto found =
      std::ranges::find(entries_, connector.Identity(/*and_format=*/false), &Entry::identity);
  return found == entries_.end() ? nullptr : found->source->lease();
}

void SourceShelf::Sweep() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(entries_, [now = absl::Now()](const Entry& entry) { return entry.expiry < now; });
}

}  // namespace nes
