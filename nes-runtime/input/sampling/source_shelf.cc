#include "nes-runtime/input/sampling/source_shelf.h"

#include <algorithm>
#include <utility>

#include "absl/time/clock.h"

namespace nes {
namespace {

constexpr absl::Duration kShelfLife = absl::Minutes(1);

// The connector's own options say where the bytes come from.
Options::Values IdentityOf(const Connector& connector) {
  Options::Values identity = {{"", connector.type}};
  for (const OptionDeclaration& option :
       GetConnector(Direction::kSource, connector.type).value()->options) {
    if (connector.options.Has(option.name))
      identity[option.name] = connector.options.GetText(option.name);
  }
  return identity;
}

}  // namespace

void SourceShelf::Put(const Connector& connector, std::unique_ptr<SampledSource> source) {
  const std::scoped_lock lock(mutex_);
  entries_.push_back({IdentityOf(connector), absl::Now() + kShelfLife, std::move(source)});
}

std::unique_ptr<SampledSource> SourceShelf::Take(const Connector& connector) {
  const std::scoped_lock lock(mutex_);
  const auto entry = std::ranges::find(entries_, IdentityOf(connector), &Entry::identity);
  if (entry == entries_.end()) return nullptr;
  std::unique_ptr<SampledSource> source = std::move(entry->source);
  entries_.erase(entry);
  return source;
}

void SourceShelf::Sweep() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(entries_, [now = absl::Now()](const Entry& entry) { return entry.expiry < now; });
}

}  // namespace nes
