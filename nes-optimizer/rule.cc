#include "nes-optimizer/rule.h"

#include <utility>
#include <vector>

namespace nes {
namespace {

// One pass from the leaves up, with at most one rule applied at each operator.
Plan Sweep(const Plan& plan, const std::vector<const Rule*>& rules, bool& changed) {
  std::vector<Plan> inputs = plan.inputs();
  bool input_changed = false;
  for (Plan& input : inputs) input = Sweep(input, rules, input_changed);
  Plan current = input_changed ? plan.WithInputs(std::move(inputs)) : plan;
  changed = changed || input_changed;
  for (const Rule* rule : rules) {
    if (std::optional<Plan> improved = rule->apply(current)) {
      changed = true;
      return *std::move(improved);
    }
  }
  return current;
}

}  // namespace

Plan ApplyRules(const Plan& plan) {
  const std::vector<const Rule*> rules = Registry<Rule>::All();
  Plan result = plan;
  // Far more than any plan needs, but a plugin's rule might undo another for ever.
  constexpr int kMostSweeps = 5000;
  bool changed = true;
  for (int sweep = 0; changed && sweep < kMostSweeps; ++sweep) {
    changed = false;
    result = Sweep(result, rules, changed);
  }
  return result;
}

}  // namespace nes
