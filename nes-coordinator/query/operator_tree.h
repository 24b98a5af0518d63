#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "grpc/client.pb.h"
#include "grpc/worker_control.pb.h"
#include "nes-optimizer/cost/observations.h"
#include "nes-plan/plan.h"

namespace nes {

// A query's operators across all its workers, each with what its worker last reported. The input of
// a Receive is its Send, which is there only for the first of its targets.
struct OperatorTree {
  Plan plan;
  proto::Report::Operator report;
  uint64_t rows_in = 0;
  uint64_t rows_out = 0;
  double seconds = 0;  // For how long its worker has been running it.
  std::vector<OperatorTree> inputs;

  // `reports` are by worker. Nothing until each has reported on its operators.
  static std::optional<OperatorTree> Assemble(const std::vector<Plan>& fragments,
                                              const std::map<std::string, proto::Report>& reports);

  // The window in whose ticks its times are. Null if it keeps no time.
  const Window* clock() const;

  // Of all operators that have had enough rows to tell.
  Observations Observe() const;

  // Adds an entry for this operator and each one before it.
  void List(proto::QueryStatus& status, uint32_t depth = 0) const;
};

}  // namespace nes
