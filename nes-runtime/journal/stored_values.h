// Small values to and from what the journal holds.
#pragma once

#include "grpc/stored.pb.h"
#include "nes-runtime/dataflow/progress.h"
#include "nes-runtime/place.h"

namespace nes {

proto::StoredProgress ToProto(const Progress& progress);
Progress FromProto(const proto::StoredProgress& stored);

proto::StoredPlace ToProto(const Place& place);
Place FromProto(const proto::StoredPlace& stored);

}  // namespace nes
