// Fragments to and from Protobuf.
#pragma once

#include <string>

#include "absl/status/statusor.h"

#include "grpc/plan.pb.h"
#include "nes-plan/plan.h"

namespace nes {

// Leaves out the placement: a fragment runs on the worker that it is sent to.
proto::Plan ToProto(const Plan& plan);

// Checks everything anew, so `message` need not be trustworthy.
absl::StatusOr<Plan> FromProto(const proto::Plan& message);

// The same for equal messages.
std::string ToBytes(const proto::Plan& message);

}  // namespace nes
