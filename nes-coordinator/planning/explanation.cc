#include "nes-coordinator/planning/explanation.h"

#include "absl/strings/str_cat.h"

#include "nes-plan/plan_text.h"

namespace nes {

std::string ExplainQuery(const Query& query) {
  const PlannedQuery& plan = query.plan();
  std::string text = absl::StrCat("Query", plan.name.empty() ? "" : " ", plan.name, ", placement ",
                                  plan.placement, "\n");
  for (const std::string& worker : plan.Workers()) {
    absl::StrAppend(&text, "\nOn ", worker, ":\n");
    for (const Plan& fragment : plan.fragments) {
      if (fragment.worker() == worker) text += DescribePlan(fragment, /*indent=*/2);
    }
    const std::string code = query.GeneratedCode(worker);
    if (!code.empty()) absl::StrAppend(&text, "\n", code);
  }
  return text;
}

}  // namespace nes
