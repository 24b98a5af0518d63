#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

#include "grpc/worker_control.pb.h"
#include "nes-worker/fragment/estate.h"
#include "nes-worker/fragment/fragment_report.h"
#include "nes-worker/fragment/pipeline_builder.h"
#include "nes-worker/resources.h"

namespace nes {

using Outlets = std::vector<std::unique_ptr<Outlet>>;

// A fragment's dataflow, and the hand-over of its sources and states. Not safe for concurrent use.
// Once started, it must live until it has ended.
class Fragment {
 public:
  // What a fragment needs beside its plans.
  struct Parts {
    size_t size = 0;  // In operators.
    const PipelineBuilder& builder;
    absl::FunctionRef<absl::StatusOr<Outlets>()> open_outlets;
    const WorkerResources& resources;
    Accounts& accounts;              // These two must outlive it.
    FragmentStore* store = nullptr;  // Null unless the query is durable.
  };

  // The outlets are opened only if all inputs could be. It goes on from what the store has.
  static absl::StatusOr<std::unique_ptr<Fragment>> Open(std::vector<PipelinePlan> plans,
                                                        const Parts& parts);

  Dataflow& dataflow() const { return *dataflow_; }
  const std::vector<PipelinePlan>& plans() const { return plans_; }

  // For a durable one, before its first start: stores where its sources stand.
  void SaveBeginning(Transaction& transaction);

  // Takes from `estate` what it inherits. See Dataflow::Start.
  void Start(Estate& estate, std::function<void(absl::Status)> on_end);

  // Ends those of its sources, as if they had run out.
  void RunOut(const Labels& labels);

  // The same for its channels from these workers.
  void Retire(const std::set<std::string>& workers);

  // After its end. Empty unless it was suspended.
  Estate TakeEstate() { return std::exchange(estate_, {}); }

  // Adds an entry for each operator.
  void Report(proto::Report& report) const;

 private:
  // What feeds one pipeline, while the dataflow has not ended. Both are null for an import.
  struct Feeder {
    SourceFeed* source = nullptr;
    Operator* stateful = nullptr;
    bool is_inherited = false;
  };

  Fragment(std::vector<PipelinePlan> plans, const Parts& parts)
      : size_(parts.size),
        plans_(std::move(plans)),
        accounts_(parts.accounts),
        store_(parts.store) {}

  void Restore(Thread& thread);
  void Save(Thread& thread, const std::vector<PipelineState>& states, Transaction& transaction);
  void Inherit(const Feeder& feeder, const Plan& origin, Estate& estate);
  void Bequeath(Thread& thread, const std::vector<PipelineState>& states);

  const size_t size_;
  const std::vector<PipelinePlan> plans_;
  Accounts& accounts_;
  FragmentStore* const store_;
  std::vector<Feeder> feeders_;  // For each pipeline.
  std::shared_ptr<Dataflow> dataflow_;
  Estate estate_;
};

}  // namespace nes
