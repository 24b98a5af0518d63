#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

#include "nes-common/data/batch.h"
#include "nes-runtime/dataflow/feed.h"

namespace nes {

// A stateless step that makes any number of rows of each one. Safe for concurrent use.
class Expander {
 public:
  using Consumer = absl::FunctionRef<absl::Status(const Batch& rows)>;

  virtual ~Expander() = default;

  // For one that must first load something. Its dataflow takes no input until it is ready, which it
  // then stays, and it calls `wake` when that or an error comes. The last two are quick, and are
  // called under the dataflow's lock.
  virtual void Start(const Wake& /*wake*/) {}
  virtual absl::StatusOr<bool> is_ready() const { return true; }
  virtual Connection connection() const { return {}; }

  // Passes the new rows to `consume` in order, in batches of bounded size. What `consume` allocates
  // in `arena` is taken back after each.
  virtual absl::Status Expand(const Batch& input, Arena& arena, Consumer consume) const = 0;

  // How many rows it has made so far.
  virtual uint64_t CountMade() const = 0;
};

}  // namespace nes
