#pragma once

#include <optional>
#include <string>

#include "nes-common/registry.h"
#include "nes-plan/plan.h"

namespace nes {

// One small improvement to a plan. No rule may undo another's work, or they would never finish.
struct Rule {
  std::string name;
  // A plan with the same rows and schema, or nothing if the rule does not apply at this root.
  std::optional<Plan> (*apply)(const Plan& plan) = nullptr;
};

using RuleRegistration = Registration<Rule>;

// Applies the registered rules everywhere in `plan` until none applies.
Plan ApplyRules(const Plan& plan);

}  // namespace nes
