#pragma once

#include <cstddef>
#include <memory>
#include <stop_token>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

#include "nes-runtime/input/sampling/sampled_source.h"

namespace nes {

// Watches the live parts of a source side by side, for their first rows. When it goes, it leaves
// them on the context's shelf.
class LiveSampler {
 public:
  using HasRows = absl::FunctionRef<bool(const Connector&, const SampledSource&)>;

  // `context` must outlive the sampler, and have a shelf.
  explicit LiveSampler(const ConnectorContext& context) : context_(context) {}
  LiveSampler(const LiveSampler&) = delete;
  LiveSampler& operator=(const LiveSampler&) = delete;
  ~LiveSampler();

  absl::Status Open(const Connector& connector);

  // Returns when all samples are complete, or when some part has rows and a second has passed since
  // the first bytes, as more rows make a better guess. Fails after 30 seconds.
  absl::Status Gather(const std::stop_token& stop, HasRows has_rows);

  // In the order in which they were opened.
  const SampledSource& source(size_t index) const { return *parts_[index].source; }

 private:
  struct Part {
    Connector connector;
    std::unique_ptr<SampledSource> source;
  };

  const ConnectorContext& context_;
  std::vector<Part> parts_;
};

}  // namespace nes
