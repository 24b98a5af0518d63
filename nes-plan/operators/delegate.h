#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/types/span.h"

#include "nes-common/data/schema.h"
#include "nes-common/time/window.h"
#include "nes-plan/engine.h"

namespace nes::plan {

// A window, and perhaps filters and projections after it, that another engine computes.
struct Delegate {
  Window window;
  Bound promises = Bound::kStart;
  std::vector<size_t> time_columns;  // One for each input.
  Schema schema;                     // Of its output.
  Engine engine;
  std::string subject;  // What it stands for, as `explain` puts that.
  std::string query;    // In the engine's language.

  Schema Output(const Schema& /*input*/) const { return schema; }
  bool Suits(absl::Span<const Schema> inputs) const;
};

}  // namespace nes::plan
