#include "nes-optimizer/cost/observations.h"

#include "absl/strings/str_cat.h"

#include "nes-plan/plan_text.h"

namespace nes {

std::string SubjectOf(const Plan& plan) {
  const auto* source = plan.As<plan::Source>();
  if (source == nullptr) return DescribeOperator(plan);
  std::string subject = absl::StrCat(source->connector.type, " on ", plan.worker());
  for (const auto& [name, value] : source->connector.options.values()) {
    absl::StrAppend(&subject, ",", name, "=", value);
  }
  return subject;
}

}  // namespace nes
