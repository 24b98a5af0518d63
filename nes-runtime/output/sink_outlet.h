#pragma once

#include <memory>

#include "nes-runtime/dataflow/outlet.h"
#include "nes-runtime/output/opened_sink.h"
#include "nes-runtime/statistics.h"

namespace nes {

// Rows reach the sink as their tasks retire. `statistics` must outlive the outlet.
std::unique_ptr<Outlet> MakeSinkOutlet(OpenedSink opened, Statistics& statistics);

}  // namespace nes
