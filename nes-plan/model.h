#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-plan/operators/apply.h"

namespace nes {

// An ONNX model, with the columns that fill its input and take its output. Each is a FLOAT32, a
// FLOAT32[], or a VARSIZED that holds such numbers as they lie in memory.
struct Model {
  static constexpr size_t kMostBytes = size_t{64} << 20;

  // A tensor of float32, as far as it belongs to one row.
  struct Tensor {
    std::string name;
    std::vector<int64_t> shape;
    std::optional<size_t> size;  // Nothing if the file does not tell. The input's is known.
  };

  // Reads the shapes from the file's content, and checks the columns against them.
  static absl::StatusOr<std::shared_ptr<const Model>> Make(Name name, std::string path,
                                                           Schema input, Schema output,
                                                           std::string content);

  bool IsSameAs(const Model& other) const;

  Name name;
  std::string path;                 // Only shown.
  OperatorDeclaration declaration;  // Its columns, none of them nullable.
  std::string content;

  Tensor input;
  std::vector<Tensor> outputs;  // Their values fill the columns one after the other.
  bool takes_batches = false;   // Then the first dimension of each is the number of rows.
};

}  // namespace nes
