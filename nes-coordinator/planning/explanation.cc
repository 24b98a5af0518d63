#include "nes-coordinator/planning/explanation.h"

#include "absl/strings/str_cat.h"

#include "nes-optimizer/rule.h"
#include "nes-plan/plan_text.h"

namespace nes {

std::string ExplainQuery(const PlannedQuery& query, const GeneratedCode& code) {
  constexpr size_t kIndent = 2;
  const Plan& initial = *query.initial;
  const Plan optimized = initial.WithInputs({ApplyRules(initial.input())});
  std::string text = absl::StrCat("Query", query.name.empty() ? "" : " ", query.name,
                                  ", placement ", query.placement, "\n");
  if (!query.detection.empty()) absl::StrAppend(&text, "\nDetected:\n", query.detection);
  absl::StrAppend(&text, "\nInitial plan:\n", DescribePlan(initial, kIndent));
  absl::StrAppend(&text, "\nOptimized plan:\n", DescribePlan(optimized, kIndent));
  for (const std::string& worker : query.Workers()) {
    absl::StrAppend(&text, "\nOn ", worker, ":\n");
    for (const Plan& fragment : query.fragments) {
      if (fragment.worker() == worker) text += DescribePlan(fragment, kIndent);
    }
    const auto generated = code.find(worker);
    if (generated != code.end() && !generated->second.empty()) {
      absl::StrAppend(&text, "\n", generated->second);
    }
  }
  return text;
}

}  // namespace nes
