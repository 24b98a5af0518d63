#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "grpc/worker_control.pb.h"
#include "nes-common/ids.h"
#include "nes-worker/fragment/fragment.h"
#include "nes-worker/links/query_output.h"
#include "nes-worker/links/tap_outlet.h"
#include "nes-worker/resources.h"
#include "nes-worker/sharing/subscription.h"

namespace nes {

struct DeploymentId {
  QueryId query{};
  uint32_t generation = 0;

  auto operator<=>(const DeploymentId&) const = default;
};

// The fragments that one generation of a query has on this worker. Not safe for concurrent use.
// Once started, it must live until it has ended.
class Deployment {
 public:
  // Compiles the fragments, and opens their channels and those sources and sinks that they do not
  // inherit. `request` need not be trustworthy. `predecessor` may be null.
  static absl::StatusOr<std::unique_ptr<Deployment>> Prepare(DeploymentId id,
                                                             const proto::Prepare& request,
                                                             const WorkerResources& resources,
                                                             const Deployment* predecessor,
                                                             TapReader tap_reader);

  // Before Start. It takes the sources, and the states that it has a use for.
  void Inherit(Estate& estate);
  void Inherit(const proto::SavedState& state) { estate_.states[state.label()] += state.piece(); }

  // Call once. `on_part_end` is called for each of its parts, on any thread. Pass that on to
  // NotePartEnd.
  void Start(std::function<void(absl::Status)> on_part_end);
  void NotePartEnd(const absl::Status& status);

  void Drain();
  void Suspend();
  void RunOut(const Labels& labels);
  void Abort();
  void SetTap(bool is_on) { output_->tap_is_on = is_on; }

  bool is_running() const { return running_parts_ > 0; }

  // After its end. Empty unless it was suspended.
  Estate TakeEstate();

  proto::Report Report() const;

 private:
  Deployment(DeploymentId id, const WorkerResources& resources) : id_(id), resources_(resources) {}

  absl::Status AddFragment(const Plan& fragment, const proto::Prepare& request);
  absl::StatusOr<std::unique_ptr<Feed>> OpenImport(const PipelinePlan& pipeline,
                                                   const proto::Prepare& request);
  absl::StatusOr<Outlets> OpenOutput(const Plan& fragment, const proto::Prepare& request);
  absl::StatusOr<Outlets> OpenOutlets(const Plan& fragment, const proto::Prepare& request);
  absl::StatusOr<ChannelEnd> EndOf(ChannelId channel, const std::string& peer, bool dials,
                                   const proto::Prepare& request) const;

  const DeploymentId id_;
  const WorkerResources& resources_;
  Labels inherited_;
  Estate estate_;
  TapReader tap_reader_;
  Statistics statistics_;
  std::map<std::string, Traffic> traffic_;  // By receiver.
  std::shared_ptr<QueryOutput> output_;     // Unused unless the last fragment is here.
  std::list<Subscription> subscriptions_;
  std::vector<std::unique_ptr<Fragment>> fragments_;
  size_t operators_ = 0;  // Of the fragments so far.
  std::optional<std::chrono::steady_clock::time_point> started_;
  std::function<void(absl::Status)> on_part_end_;
  size_t running_parts_ = 0;  // Fragments, and then the shared plans that end with it.
  absl::Status status_;
};

// The MLIR for the fragments of `request`.
absl::StatusOr<std::string> DescribeGeneratedCode(const proto::Prepare& request);

}  // namespace nes
