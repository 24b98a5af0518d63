#pragma once

#include "absl/status/statusor.h"

#include "grpc/plan.pb.h"
#include "nes-plan/operators/delegate.h"

namespace nes {

proto::Engine ToProto(const Engine& engine);
absl::StatusOr<Engine> FromProto(const proto::Engine& message);

proto::Delegate ToProto(const plan::Delegate& delegate);
absl::StatusOr<plan::Delegate> FromProto(const proto::Delegate& message);

}  // namespace nes
