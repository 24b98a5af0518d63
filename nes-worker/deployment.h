#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "grpc/worker_control.pb.h"
#include "nes-common/ids.h"
#include "nes-compiler/code_cache.h"
#include "nes-compiler/pipeline_plan.h"
#include "nes-rpc/channel/channel_receiver.h"
#include "nes-runtime/connector_context.h"
#include "nes-runtime/dataflow/dataflow.h"
#include "nes-runtime/statistics.h"
#include "nes-worker/links/channel_outlet.h"
#include "nes-worker/links/tap_outlet.h"

namespace nes {

// What a worker's queries share. All of it outlives them.
struct WorkerResources {
  TaskQueue& tasks;
  CodeCache& code;
  ConnectorContext connectors;
  ChannelService& channels;
  Address coordinator;
  std::string name;
};

// One query's fragments on this worker. Not safe for concurrent use. Once started, it must live
// until it has ended.
class Deployment {
 public:
  // Compiles the fragments, and opens their sources, sinks and incoming channels. `request` need
  // not be trustworthy.
  static absl::StatusOr<std::unique_ptr<Deployment>> Prepare(QueryId query,
                                                             const proto::Prepare& request,
                                                             const WorkerResources& resources,
                                                             const TapReader& tap_reader);

  // Call once. `on_fragment_end` is called for each fragment, on any thread. Pass that on to
  // NoteFragmentEnd.
  void Start(const std::function<void(absl::Status)>& on_fragment_end);
  void NoteFragmentEnd(const absl::Status& status);

  void Drain();
  void Abort();
  void SetTap(bool is_on) { tap_is_on_ = is_on; }

  bool is_running() const { return running_fragments_ > 0; }

  proto::Report Report() const;

 private:
  struct Fragment {
    size_t operators = 0;
    std::vector<PipelinePlan> pipelines;
    std::shared_ptr<Dataflow> dataflow;
  };

  Deployment(QueryId query, const WorkerResources& resources)
      : query_(query), resources_(resources) {}

  absl::Status AddFragment(const Plan& fragment, const proto::Prepare& request,
                           const TapReader& tap_reader);
  absl::StatusOr<std::vector<std::unique_ptr<Outlet>>> OpenOutlets(const Plan& fragment,
                                                                   const proto::Prepare& request);
  absl::StatusOr<ChannelEnd> EndOf(ChannelId channel, const std::string& peer, bool dials,
                                   const proto::Prepare& request) const;

  const QueryId query_;
  const WorkerResources& resources_;
  Statistics statistics_;
  std::map<std::string, Traffic> traffic_;  // By receiver; the client's name is empty.
  std::atomic<bool> tap_is_on_ = false;
  std::vector<Fragment> fragments_;
  std::optional<std::chrono::steady_clock::time_point> started_;
  size_t running_fragments_ = 0;
  absl::Status status_;
};

// The MLIR for the fragments of `request`.
absl::StatusOr<std::string> DescribeGeneratedCode(const proto::Prepare& request);

}  // namespace nes
