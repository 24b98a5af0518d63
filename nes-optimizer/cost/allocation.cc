#include "nes-optimizer/cost/allocation.h"

#include <algorithm>
#include <ranges>

#include "absl/strings/str_format.h"

#include "nes-common/quantity.h"

namespace nes {
namespace {

void Add(Flow flow, Flow& sum) {
  sum.rows += flow.rows;
  sum.bytes += flow.bytes;
}

// `load` includes the flow that the row belongs to.
double QueueTime(double work, double capacity, double load) {
  if (work == 0) return 0;
  return load < capacity ? work / (capacity - load) : HUGE_VAL;
}

double HopTime(const Hop& hop, Flow flow, double load) {
  const double row_bytes = flow.rows == 0 ? 0 : flow.bytes / flow.rows;
  return hop.link->latency + QueueTime(row_bytes, hop.link->bandwidth, load);
}

void TraceForwards(const OperatorGraph& graph, std::vector<Allocation::Facts>& facts) {
  for (size_t step = 0; step < graph.size(); ++step) {
    Allocation::Facts& own = facts[step];
    own.input.rows = graph[step].rate;
    own.paths_in = graph[step].inputs.empty() ? 1 : 0;
    for (const size_t input : graph[step].inputs) {
      Add(facts[input].output, own.input);
      own.paths_in += facts[input].paths_in;
      facts[input].consumers.push_back(step);
    }
    own.output.rows = own.input.rows * graph[step].selectivity;
    own.output.bytes = own.output.rows * graph[step].row_bytes;
  }
}

void TraceBackwards(const OperatorGraph& graph, std::vector<Allocation::Facts>& facts) {
  for (size_t step = graph.size(); step-- > 0;) {
    Allocation::Facts& own = facts[step];
    if (own.consumers.empty()) {
      own.paths_out = 1;
      own.sinks = {graph[step].pin.value()};
    }
    for (const size_t consumer : own.consumers) {
      own.paths_out += facts[consumer].paths_out;
      const GraphOperator& next = graph[consumer];
      for (const WorkerIndex sink :
           next.is_waypoint ? std::vector{next.pin.value()} : facts[consumer].sinks) {
        if (std::ranges::count(own.sinks, sink) == 0) own.sinks.push_back(sink);
      }
    }
  }
}

}  // namespace

Allocation::Allocation(const OperatorGraph& graph, const Router& router)
    : graph_(graph), router_(router), facts_(graph.size()) {
  TraceForwards(graph, facts_);
  TraceBackwards(graph, facts_);
}

Resources Allocation::NeedsOf(size_t step) const {
  return {.cpu = facts_[step].input.rows * graph_[step].cost,
          .memory = graph_[step].memory,
          .slots = graph_[step].takes_slot ? 1.0 : 0.0};
}

Resources Allocation::UsedOn(WorkerIndex worker) const {
  const auto found = used_.find(worker);
  return found == used_.end() ? router_.node(worker).used : found->second;
}

double Allocation::BytesOn(const Hop& hop) const {
  const auto found = links_.find({hop.from, hop.to});
  return found == links_.end() ? 0 : found->second.flow.bytes;
}

// What the next operator's inputs would add to the links.
Allocation::LinkLoads Allocation::FlowsInto(WorkerIndex worker) const {
  LinkLoads loads;
  for (const size_t input : graph_[next()].inputs) {
    for (const Hop& hop : router_.Path(workers_[input], worker)) {
      LinkLoad& load = loads[{hop.from, hop.to}];
      load.link = hop.link;
      Add(facts_[input].output, load.flow);
    }
  }
  return loads;
}

void Allocation::Place(WorkerIndex worker) {
  for (const auto& [ends, added] : FlowsInto(worker)) {
    LinkLoad& load = links_[ends];
    load.link = added.link;
    Add(added.flow, load.flow);
  }
  const Resources used = UsedOn(worker);
  const Resources needs = NeedsOf(next());
  used_[worker] = {used.cpu + needs.cpu, used.memory + needs.memory, used.slots + needs.slots};
  workers_.push_back(worker);
}

void Allocation::Complete(absl::FunctionRef<WorkerIndex(const Allocation&)> choose) {
  while (next() < graph_.size()) {
    const GraphOperator& step = graph_[next()];
    if (step.role == GraphOperator::Role::kFollower) {
      Place(workers_[step.inputs[0]]);
    } else {
      Place(step.pin ? *step.pin : WithPlugins(choose(*this)));
    }
  }
}

std::optional<std::string> Allocation::FindMissingPlugin(WorkerIndex worker) const {
  for (const std::string& plugin : graph_[next()].plugins) {
    if (!router_.node(worker).plugins.contains(plugin)) return plugin;
  }
  return std::nullopt;
}

// Links carry rows both ways, so a worker that they have passed already will do.
WorkerIndex Allocation::WithPlugins(WorkerIndex chosen) const {
  if (!FindMissingPlugin(chosen)) return chosen;
  size_t source = next();
  while (!graph_[source].inputs.empty()) source = graph_[source].inputs.front();
  const std::vector<WorkerIndex> way =
      router_.To(facts_[next()].sinks.front()).Way(workers_[source]);
  for (const WorkerIndex worker : std::views::reverse(way)) {
    if (!FindMissingPlugin(worker)) return worker;
  }
  return chosen;
}

WorkerIndex Allocation::MeetingPoint(WorkerIndex sink) const {
  const std::vector<size_t>& inputs = graph_[next()].inputs;
  const Routes& routes = router_.To(sink);
  WorkerIndex worker = workers_[inputs[0]];
  for (const size_t input : inputs) worker = routes.MeetingPoint(worker, workers_[input]);
  return worker;
}

std::optional<std::string> Allocation::FindShortage(WorkerIndex worker, Limits limits) const {
  const std::string& name = router_.NameOf(worker);
  if (const std::optional<std::string> plugin = FindMissingPlugin(worker))
    return absl::StrFormat("`%s` lacks the plugin `%s`", name, *plugin);
  const Resources has = router_.node(worker).capacity;
  const Resources used = UsedOn(worker);
  const Resources needs = NeedsOf(next());
  if (needs.slots > 0 && used.slots + needs.slots > has.slots) {
    return absl::StrFormat("`%s` has no free slot: its `capacity` is %.0f", name, has.slots);
  }
  if (limits == Limits::kSlots) return std::nullopt;
  if (needs.cpu > 0 && used.cpu + needs.cpu >= has.cpu) {
    return absl::StrFormat("`%s` would need %.3g cores, and its `cpu` is %.3g", name,
                           used.cpu + needs.cpu, has.cpu);
  }
  if (needs.memory > 0 && used.memory + needs.memory > has.memory) {
    return absl::StrFormat("`%s` would need %s, and its `memory` is %s", name,
                           DescribeBytes(used.memory + needs.memory), DescribeBytes(has.memory));
  }
  for (const auto& [ends, added] : FlowsInto(worker)) {
    const double bytes = BytesOn({ends.first, ends.second}) + added.flow.bytes;
    if (bytes < added.link->bandwidth) continue;
    return absl::StrFormat(
        "the link from `%s` to `%s` would carry %s a second, and its `bandwidth` is %s",
        router_.NameOf(ends.first), router_.NameOf(ends.second), DescribeBytes(bytes),
        DescribeBytes(added.link->bandwidth));
  }
  return std::nullopt;
}

double Allocation::TransferTime(WorkerIndex from, WorkerIndex to, Flow flow) const {
  double time = 0;
  for (const Hop& hop : router_.Path(from, to))
    time += HopTime(hop, flow, BytesOn(hop) + flow.bytes);
  return time;
}

double Allocation::TimeThrough(WorkerIndex worker) const {
  const double load = UsedOn(worker).cpu + NeedsOf(next()).cpu;
  double time = facts_[next()].paths_in *
                QueueTime(graph_[next()].cost, router_.node(worker).capacity.cpu, load);
  for (const size_t input : graph_[next()].inputs) {
    time += facts_[input].paths_in * TransferTime(workers_[input], worker, facts_[input].output);
  }
  return time;
}

// Each queue counts once for each path through it.
double Allocation::ResponseTime() const {
  double time = 0;
  for (size_t step = 0; step < next(); ++step) {
    const WorkerIndex worker = workers_[step];
    double through =
        facts_[step].paths_in *
        QueueTime(graph_[step].cost, router_.node(worker).capacity.cpu, UsedOn(worker).cpu);
    for (const size_t input : graph_[step].inputs) {
      for (const Hop& hop : router_.Path(workers_[input], worker)) {
        through += facts_[input].paths_in * HopTime(hop, facts_[input].output, BytesOn(hop));
      }
    }
    time += through * facts_[step].paths_out;
  }
  return time;
}

}  // namespace nes
