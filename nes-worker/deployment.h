#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "grpc/worker_control.pb.h"
#include "nes-common/ids.h"
#include "nes-plan/outage_policy.h"
#include "nes-plan/quality/quality.h"
#include "nes-worker/fragment/fragment.h"
#include "nes-worker/links/query_output.h"
#include "nes-worker/links/tap_outlet.h"
#include "nes-worker/links/wiring.h"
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
  // Compiles the fragments. Those of a durable query go on from what the journal has. Opens their
  // channels and those sources and sinks that they do not inherit. `request` need not be
  // trustworthy. `predecessor` may be null.
  static absl::StatusOr<std::unique_ptr<Deployment>> Prepare(DeploymentId id,
                                                             const proto::Prepare& request,
                                                             const WorkerResources& resources,
                                                             const Deployment* predecessor,
                                                             TapReader tap_reader);

  // The generation whose estate it inherits.
  std::optional<uint32_t> follows() const { return follows_; }

  // Nothing unless the query is durable.
  const std::optional<proto::Prepare>& durable_request() const { return durable_request_; }
  void SaveBeginning(Transaction& transaction);

  // Sets `untouched_from`.
  void DescribeStages(proto::Prepared& answer) const;

  // Before Start. It takes the sources, and the states that it has a use for.
  void Inherit(Estate& estate);
  void Inherit(const proto::SavedState& state) {
    estate_.states[state.label()].Append(state.piece());
  }

  // Call once. `on_part_end` is called for each of its parts, on any thread. Pass that on to
  // NotePartEnd.
  void Start(const proto::Command::Start& command,
             const std::function<void(absl::Status)>& on_part_end);
  void NotePartEnd(const absl::Status& status);

  void Drain();
  void Suspend();
  void RunOut(const Labels& labels);
  void Retire(const std::set<std::string>& workers);
  void Abort();
  void SetTap(bool is_on) { output_->tap_is_on = is_on; }

  bool is_running() const { return running_parts_ > 0; }
  bool has_started() const { return started_.has_value(); }
  bool has_failed() const { return !status_.ok(); }

  // True once: when the query's output has ended here, and it has stages that may not.
  bool BeginsToLinger();

  // After its end. Empty unless it was suspended.
  Estate TakeEstate();

  proto::Report Report() const;

 private:
  Deployment(DeploymentId id, const WorkerResources& resources) : id_(id), resources_(resources) {}

  absl::Status Subscribe(const std::vector<Plan>& fragments, const proto::Prepare& request);
  absl::Status AddFragment(const Plan& fragment, const proto::Prepare& request);
  absl::StatusOr<FragmentStore*> AddStore(size_t entry);
  absl::Status OpenStragglerLog(const Plan& fragment, const FragmentStore* store,
                                Accounts& accounts) const;
  absl::StatusOr<std::unique_ptr<Outlet>> OpenSinkOutlet(const Plan& fragment, const Wiring& wiring,
                                                         std::shared_ptr<Pacer> pacer);
  absl::StatusOr<Outlets> OpenOutput(const Plan& fragment, const Wiring& wiring,
                                     const std::shared_ptr<Pacer>& pacer);

  const DeploymentId id_;
  const WorkerResources& resources_;
  Labels inherited_;
  Estate estate_;
  TapReader tap_reader_;
  std::optional<uint32_t> follows_;
  std::optional<proto::Prepare> durable_request_;
  OutagePolicy outages_;
  Quality quality_;
  std::list<Accounts> accounts_;
  std::vector<std::unique_ptr<FragmentStore>> stores_;
  std::shared_ptr<QueryOutput> output_;  // Unused unless the last fragment is here.
  // Both by their first entries in a report. So a stage comes after whatever reads it.
  std::map<size_t, Subscription> subscriptions_;
  std::map<size_t, std::unique_ptr<Fragment>> fragments_;  // Those that are no stages.
  std::optional<size_t> sink_entry_;
  size_t operators_ = 0;  // Of the fragments so far.
  std::optional<std::chrono::steady_clock::time_point> started_;
  size_t running_parts_ = 0;  // Fragments and subscriptions.
  bool is_lingering_ = false;
  absl::Status status_;
};

// The MLIR for the fragments of `request`.
absl::StatusOr<std::string> DescribeGeneratedCode(const proto::Prepare& request);

}  // namespace nes
