// The operators for signals, and models, to and from Protobuf. Plan::Check judges what is read.
#pragma once

#include <memory>

#include "absl/status/statusor.h"

#include "grpc/plan.pb.h"
#include "nes-plan/plan.h"

namespace nes {

proto::AsOfJoin ToProto(const plan::AsOfJoin& join);
absl::StatusOr<plan::AsOfJoin> FromProto(const proto::AsOfJoin& message);

proto::Resample ToProto(const plan::Resample& resample);
absl::StatusOr<plan::Resample> FromProto(const proto::Resample& message);

proto::Dbscan ToProto(const plan::Dbscan& dbscan);
absl::StatusOr<plan::Dbscan> FromProto(const proto::Dbscan& message);

proto::Match ToProto(const plan::Match& match);
absl::StatusOr<plan::Match> FromProto(const proto::Match& message, const Schema& input);

proto::Model ToProto(const Model& model);
absl::StatusOr<std::shared_ptr<const Model>> FromProto(const proto::Model& message);

}  // namespace nes
