// The cost model. Each worker's CPU and each direction of a link is an M/M/1 queue: a row spends
// 1 / (μ - λ) there, with μ what the other flows leave of its capacity. A link adds its latency.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"

#include "nes-optimizer/cost/operator_graph.h"

namespace nes {

// For each second.
struct Flow {
  double rows = 0;
  double bytes = 0;
};

enum class Limits : uint8_t { kSlots, kAll };

// A graph's operators as they get their workers, one by one and in their order.
class Allocation {
 public:
  // What follows from the graph alone.
  struct Facts {
    Flow input;
    Flow output;
    std::vector<size_t> consumers;
    std::vector<WorkerIndex> sinks;  // That it leads to.
    double paths_in = 0;             // From a source.
    double paths_out = 0;            // To a sink.
  };

  struct LinkLoad {
    const Link* link = nullptr;
    Flow flow;
  };

  using LinkLoads = std::map<std::pair<WorkerIndex, WorkerIndex>, LinkLoad>;

  // Both must outlive it.
  Allocation(const OperatorGraph& graph, const Router& router);

  const OperatorGraph& graph() const { return graph_; }
  const Router& router() const { return router_; }
  const Facts& facts(size_t step) const { return facts_[step]; }

  // Of the operators so far. The next one's number is their count.
  const std::vector<WorkerIndex>& workers() const { return workers_; }
  const LinkLoads& links() const { return links_; }

  // With what it was using before.
  Resources UsedOn(WorkerIndex worker) const;

  void Place(WorkerIndex worker);

  // Places the rest, and asks `choose` wherever there is a choice.
  void Complete(absl::FunctionRef<WorkerIndex(const Allocation&)> choose);

  // These are about the next operator.
  size_t next() const { return workers_.size(); }

  // Where its inputs first come together on their way to `sink`.
  WorkerIndex MeetingPoint(WorkerIndex sink) const;

  // One that it needs, and that worker does not have.
  std::optional<std::string> FindMissingPlugin(WorkerIndex worker) const;

  // A clause on what it would lack there, such as "`edge` has no free slot".
  std::optional<std::string> FindShortage(WorkerIndex worker, Limits limits) const;

  // The time to get its inputs there and through it, summed over the paths from the sources.
  double TimeThrough(WorkerIndex worker) const;

  // For a row of `flow` from one worker to another, were that flow added.
  double TransferTime(WorkerIndex from, WorkerIndex to, Flow flow) const;

  // The sum over all paths from a source to a sink. Infinite if any queue is overloaded.
  // While some operators are missing it is a lower bound.
  double ResponseTime() const;

 private:
  WorkerIndex WithPlugins(WorkerIndex chosen) const;
  Resources NeedsOf(size_t step) const;
  double BytesOn(const Hop& hop) const;
  LinkLoads FlowsInto(WorkerIndex worker) const;

  const OperatorGraph& graph_;
  const Router& router_;
  std::vector<Facts> facts_;
  std::vector<WorkerIndex> workers_;
  std::map<WorkerIndex, Resources> used_;
  LinkLoads links_;
};

}  // namespace nes
