#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "nes-common/data/schema.h"
#include "nes-common/time/window.h"
#include "nes-plan/operators/signals/keyed_order.h"

namespace nes::plan {

// Puts its input in time order, and adds to each row values from earlier rows of the same key.
struct Lookback {
  struct Call {
    size_t column = 0;
    uint64_t distance = 1;        // How many values back; the last one is 1.
    bool counts_own_row = false;  // As the last one.
    bool skips_nulls = false;
    Name name;
  };

  Window window;  // Instants.
  KeyedOrder order;
  std::vector<Call> calls;

  Schema Output(const Schema& input) const;
  bool Suits(const Schema& input) const;
};

}  // namespace nes::plan
