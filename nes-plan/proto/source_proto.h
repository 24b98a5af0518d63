// Connectors, and the questions about them that workers answer, to and from Protobuf.
#pragma once

#include "absl/status/statusor.h"

#include "grpc/plan.pb.h"
#include "nes-plan/inspector.h"

namespace nes {

proto::Connector ToProto(const Connector& connector);
absl::StatusOr<Connector> FromProto(Direction direction, const proto::Connector& message);

proto::InspectionRequest ToProto(const InspectionRequest& request);
absl::StatusOr<InspectionRequest> FromProto(const proto::InspectionRequest& message);

proto::Inspection ToProto(const Inspection& inspection);
absl::StatusOr<Inspection> FromProto(const proto::Inspection& message);

}  // namespace nes
