// Decides which parts of a plan another engine computes.
#pragma once

#include <string>
#include <vector>

#include "nes-plan/plan.h"

namespace nes {

struct Delegation {
  struct Job {
    std::vector<std::string> operators;  // From the window on.
    std::string query;
  };

  struct Kept {
    std::string subject;
    std::string reason;
    bool has_window = false;
  };

  Engine engine;
  std::vector<Job> jobs;
  std::vector<Kept> kept;

  std::string Explain() const;

  // For whoever submits the query, and might expect more of it to be handed over.
  std::vector<std::string> Notes() const;
};

// Hands over each window that the engine would compute as we do, with the filters and projections
// after it that the engine has. What comes before a window makes the rows fewer, and so stays; an
// aggregate over rows from other workers begins on those. Fills in `delegation`, which has its
// engine.
Plan Delegate(const Plan& rows, const std::string& default_worker, Delegation& delegation);

}  // namespace nes
