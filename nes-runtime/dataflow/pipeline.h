#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "nes-runtime/dataflow/expander.h"
#include "nes-runtime/dataflow/feed.h"
#include "nes-runtime/dataflow/operator.h"
#include "nes-runtime/rows.h"

namespace nes {

// An expander, and the transform of the rows that it makes.
struct Expansion {
  std::unique_ptr<Expander> expander;
  std::unique_ptr<const Transform> transform;
};

struct Pipeline {
  std::unique_ptr<Feed> feed;
  std::unique_ptr<const Transform> transform;
  Operator* target = nullptr;         // The feed of an earlier pipeline; null for the outlets.
  size_t side = 0;                    // Of the target.
  bool is_paced = false;              // Its rows go on to wait for the watermark.
  std::vector<Expansion> expansions;  // They follow `transform`, in this order.
};

}  // namespace nes
