#include "nes-operators/inference/model_session.h"

namespace nes {

// NOLINTNEXTLINE(performance-unnecessary-value-param): with ONNX Runtime it is kept.
absl::StatusOr<std::unique_ptr<ModelSession>> ModelSession::Open(
    std::shared_ptr<const Model> /*model*/) {
  return absl::FailedPreconditionError(
      "This worker was built without ONNX Runtime. docs/models.md tells how to install it.");
}

}  // namespace nes
