#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "grpc/worker_control.pb.h"
#include "nes-compiler/pipeline_plan.h"
#include "nes-runtime/dataflow/dataflow.h"
#include "nes-runtime/input/faults/straggler_log.h"
#include "nes-runtime/statistics.h"
#include "nes-worker/links/channel_outlet.h"

namespace nes {

// Adds an entry to `report` for each of a fragment's `operators`. Several are fused in a pipeline,
// and one above a union is in several pipelines.
void ReportOperators(size_t operators, const std::vector<PipelinePlan>& plans,
                     const std::vector<PipelineState>& states, proto::Report& report);

// What the dataflow of one fragment or one stage has done on this worker.
struct Accounts {
  Statistics statistics;
  std::map<std::string, Traffic> traffic;    // By receiver.
  std::unique_ptr<StragglerLog> stragglers;  // Null unless the query has `rejects`.
  std::shared_ptr<Pacer> pacer;              // Null unless it has a Quality.
};

// Adds the counts of rows that have been read, the warnings, and the links to other workers.
void ReportAccounts(const Accounts& accounts, const std::string& own_worker, proto::Report& report);

// Adds the percentiles, if there are rows.
void ReportLatency(const LatencyHistogram& latencies, const UtilityCurve& by_delay,
                   proto::Report& report);

// The inverse of ReportAccounts, before the dataflow starts.
void RestoreAccounts(const proto::Report& counts, Accounts& accounts);

// Adds to what `entry` says already.
void ReportConnection(const Connection& connection, proto::Report::Operator& entry);

}  // namespace nes
