#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "grpc/worker_control.pb.h"
#include "nes-common/data/schema.h"
#include "nes-runtime/dataflow/outlet.h"

namespace nes {

// Passes a copy of a query's output on, and returns false if there is no room for it. There is
// always room for a message without rows.
using TapReader = std::function<bool(proto::TappedRows)>;

// For `nebuli tail`. It costs nothing while it is off, and never holds the query back: rows for
// which the reader has no room are counted instead. `is_on` must outlive the outlet.
std::unique_ptr<Outlet> MakeTapOutlet(Schema schema, const std::atomic<bool>& is_on,
                                      TapReader reader);

}  // namespace nes
