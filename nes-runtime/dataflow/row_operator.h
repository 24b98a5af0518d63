// What an operator implements that queries call by name.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"

#include "nes-common/data/batch.h"
#include "nes-common/registry.h"
#include "nes-plan/operators/apply.h"

namespace nes {

struct MadeRows {
  Batch results;
  Selection origins;  // For each, the row that it was made of. These may repeat, but never go back.
};

// Makes any number of rows of each one. Safe for concurrent use: batches come in any order, on any
// thread and worker, so it keeps nothing between them.
class RowOperator {
 public:
  virtual ~RowOperator() = default;

  // The result lives in `arena`. An error fails the query.
  virtual absl::StatusOr<MadeRows> Apply(const Batch& arguments, Arena& arena) const = 0;
};

struct RowOperatorFactory {
  std::string name;
  absl::StatusOr<std::unique_ptr<RowOperator>> (*create)(const Options& options) = nullptr;
};

// Makes an operator known to the binder and to workers. Define one as a constant at namespace
// scope.
struct OperatorRegistration {
  OperatorRegistration(const OperatorDeclaration& declaration,
                       decltype(RowOperatorFactory::create) create) {
    Registry<OperatorDeclaration>::Add(declaration);
    Registry<RowOperatorFactory>::Add({.name = declaration.name, .create = create});
  }
};

}  // namespace nes
