// Which parts of a placed query could run once for several.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"

#include "nes-plan/plan.h"

namespace nes {

// An aggregate or a join over fixed windows, or one end of a link, with all that leads to it from
// shared sources and other such sites.
struct StageSite {
  Plan plan;
  std::string worker;
  uint32_t entry = 0;               // Of its root, in that worker's reports.
  std::vector<size_t> inputs;       // The sites that it reads, on its worker.
  std::optional<size_t> sender;     // For the receiving end of a link,
  uint32_t channel = 0;             // and which of the sender's it is, from 1.
  std::vector<std::string> labels;  // Of its own sources and state.
  bool has_states = false;          // Its rows are partial states.
  bool feeds_stage = false;
  std::string window;  // The label of the whole operator that it is or leads to, if any.

  bool is_operator() const { return plan.window() != nullptr; }
  bool has_starts() const { return is_operator() || has_states; }

  // Alike for two that do the same with the same inputs.
  std::string Fingerprint() const;
};

// Each comes after those that feed it. Two kinds of parts are left out, since a later query would
// find no place to join them: other windows, which have no start common to all keys, and links that
// carry results, which no longer tell where a window ends.
std::vector<StageSite> FindStageSites(const std::vector<Plan>& fragments,
                                      absl::FunctionRef<bool(const Plan& source)> is_shared);

}  // namespace nes
