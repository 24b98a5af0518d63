#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

#include "nes-common/data/batch.h"

namespace nes {

// A stateless step that makes any number of rows of each one. Safe for concurrent use.
class Expander {
 public:
  using Consumer = absl::FunctionRef<absl::Status(const Batch& rows)>;

  virtual ~Expander() = default;

  // Passes the new rows to `consume` in order, in batches of bounded size. What `consume` allocates
  // in `arena` is taken back after each.
  virtual absl::Status Expand(const Batch& input, Arena& arena, Consumer consume) const = 0;

  // How many rows it has made so far.
  virtual uint64_t CountMade() const = 0;
};

}  // namespace nes
