#pragma once

#include <cstddef>
#include <vector>

#include "grpc/worker_control.pb.h"
#include "nes-compiler/pipeline_plan.h"
#include "nes-runtime/dataflow/dataflow.h"
#include "nes-runtime/statistics.h"

namespace nes {

// Adds an entry to `report` for each of a fragment's `operators`. Several are fused in a pipeline,
// and one above a union is in several pipelines.
void ReportOperators(size_t operators, const std::vector<PipelinePlan>& plans,
                     const std::vector<PipelineState>& states, proto::Report& report);

// Adds the counts of rows that have been read, and the warnings.
void AddCounts(const Statistics& statistics, proto::Report& report);

}  // namespace nes
