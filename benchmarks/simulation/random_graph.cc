#include "benchmarks/simulation/random_graph.h"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

namespace nes {
namespace {

constexpr double kInstructionsPerByte = 0.37952;
constexpr double kInstructionsPerSecond = 300e6;  // Of the cloud.

constexpr std::array kMessageBytes = {10.0, 50e3, 200e3};
constexpr std::array kBytesPerSecond = {0.25e6, 1e6, 2e6};
constexpr std::array kShares = {1.0, 0.75, 0.5, 0.25};
constexpr std::array kDevices = {"north-1", "north-2", "south-1", "south-2"};

template <typename Choices>
auto Pick(const Choices& choices, std::mt19937& random) {
  return choices[random() % choices.size()];
}

// Takes one of the streams that nothing reads yet.
size_t TakeOpen(std::vector<size_t>& open, std::mt19937& random) {
  std::swap(open[random() % open.size()], open.back());
  const size_t taken = open.back();
  open.pop_back();
  return taken;
}

}  // namespace

Topology MakeSites() {
  const Resources small = {.cpu = 1.0 / 64, .memory = 1e9, .slots = HUGE_VAL};
  Topology topology = {{"cloud", {.tier = "cloud"}}};
  for (const std::string site : {"north", "south"}) {
    topology[site] = {.tier = "fog",
                      .downstream = {{.to = "cloud", .latency = 0.07, .bandwidth = 125e6}},
                      .capacity = small};
    for (const char* device : {"-1", "-2"}) {
      topology[site + device] = {
          .tier = "sensor", .downstream = {{.to = site, .latency = 0.0005}}, .capacity = small};
    }
  }
  return topology;
}

OperatorGraph MakeRandomGraph(size_t operators, const Router& router, std::mt19937& random) {
  OperatorGraph graph;
  std::vector<size_t> open;
  while (graph.size() < operators / 5) {
    const double bytes = Pick(kMessageBytes, random);
    open.push_back(graph.size());
    graph.push_back({.pin = router.IndexOf(Pick(kDevices, random)),
                     .rate = Pick(kBytesPerSecond, random) / bytes,
                     .row_bytes = bytes});
  }
  // Each stream that is left open takes a sink.
  while (graph.size() + open.size() < operators) {
    const bool has_room_to_fork = graph.size() + open.size() + 2 <= operators;
    const bool forks = has_room_to_fork && random() % 5 == 0;
    GraphOperator step{.inputs = {forks ? Pick(open, random) : TakeOpen(open, random)}};
    if (!forks && !open.empty() && random() % 4 == 0) step.inputs.push_back(TakeOpen(open, random));
    double bytes = HUGE_VAL;
    for (const size_t input : step.inputs) bytes = std::min(bytes, graph[input].row_bytes);
    step.selectivity = Pick(kShares, random);
    step.row_bytes = bytes * Pick(kShares, random);
    step.cost = bytes * kInstructionsPerByte / kInstructionsPerSecond;
    step.memory = 200e6 * Pick(kShares, random);
    open.push_back(graph.size());
    graph.push_back(step);
  }
  for (const size_t last : open) {
    graph.push_back({.inputs = {last},
                     .pin = router.IndexOf(random() % 2 == 0 ? "cloud" : Pick(kDevices, random))});
  }
  return graph;
}

}  // namespace nes
