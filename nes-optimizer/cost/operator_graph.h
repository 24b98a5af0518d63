// A query as placement sees it: what each operator takes, and what it does to the flow of rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "nes-optimizer/topology/router.h"

namespace nes {

struct GraphOperator {
  enum class Role : uint8_t {
    kLight,     // It can work on any part of the rows: a filter, a partial aggregate.
    kHeavy,     // It needs all rows of a key or window.
    kFollower,  // It runs wherever its one input does.
  };

  std::string name;  // For messages.
  std::vector<size_t> inputs;
  Role role = Role::kLight;
  std::optional<WorkerIndex> pin;  // Sources and sinks must have one.
  bool is_waypoint = false;        // To the operators before it, its pin is the sink.
  std::set<std::string> plugins;   // That its worker must have.

  double rate = 0;         // The rows that a source reads in a second.
  double selectivity = 1;  // Rows out for each row in.
  double row_bytes = 1;    // Of its output.
  double cost = 0;         // Seconds of a core for each row in.
  double memory = 0;
  bool takes_slot = false;
};

// Each comes after its inputs. One without inputs is a source, and one that feeds no other a sink.
// All pins have a way to each other.
using OperatorGraph = std::vector<GraphOperator>;

}  // namespace nes
