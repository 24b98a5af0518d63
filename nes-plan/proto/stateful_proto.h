// Windows and the stateful operators to and from Protobuf. Plan::Check judges what is read.
#pragma once

#include "absl/status/statusor.h"

#include "grpc/plan.pb.h"
#include "nes-plan/plan.h"

namespace nes {

proto::Window ToProto(const Window& window);
absl::StatusOr<Window> FromProto(const proto::Window& message);

proto::Aggregate ToProto(const Aggregate& aggregate);
absl::StatusOr<Aggregate> FromProto(const proto::Aggregate& message);

proto::Join ToProto(const plan::Join& join);
absl::StatusOr<plan::Join> FromProto(const proto::Join& message, const Schema& pair);

proto::Lookback ToProto(const plan::Lookback& lookback);
absl::StatusOr<plan::Lookback> FromProto(const proto::Lookback& message);

proto::Limit ToProto(const plan::Limit& limit);
plan::Limit FromProto(const proto::Limit& message);

proto::Sort ToProto(const plan::Sort& sort);
absl::StatusOr<plan::Sort> FromProto(const proto::Sort& message);

}  // namespace nes
