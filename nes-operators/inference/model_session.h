#pragma once

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "nes-plan/model.h"

namespace nes {

// A model that is ready to run. Safe for concurrent use: each call works on its caller's thread.
class ModelSession {
 public:
  // Loads ONNX Runtime if no other has.
  static absl::StatusOr<std::unique_ptr<ModelSession>> Open(std::shared_ptr<const Model> model);

  virtual ~ModelSession() = default;

  // `input` has the values of `rows` rows, which is 1 unless the model takes batches. Appends as
  // many values to `output` for each.
  virtual absl::Status Run(absl::Span<float> input, size_t rows,
                           std::vector<float>& output) const = 0;
};

}  // namespace nes
