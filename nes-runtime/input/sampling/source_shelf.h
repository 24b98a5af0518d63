#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "absl/time/time.h"

#include "nes-plan/connector.h"
#include "nes-runtime/input/sampling/sampled_source.h"

namespace nes {

// Keeps a live source from its inspection until its query opens it, so that no row is lost in
// between. Safe for concurrent use.
class SourceShelf {
 public:
  void Put(const Connector& connector, std::unique_ptr<SampledSource> source);

  // The source that delivers the same bytes, under whatever format. Null if there is none.
  std::unique_ptr<SampledSource> Take(const Connector& connector);

  // That of the source that Take would give. Null if there is none.
  std::shared_ptr<Lease> FindLease(const Connector& connector);

  // Closes the sources that have waited for a minute.
  void Sweep();

 private:
  struct Entry {
    Options::Values identity;
    absl::Time expiry;
    std::unique_ptr<SampledSource> source;
  };

  std::mutex mutex_;
  std::vector<Entry> entries_;
};

}  // namespace nes
