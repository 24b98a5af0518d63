#include "nes-coordinator/planning/explanation.h"

#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

#include "nes-common/quantity.h"
#include "nes-optimizer/rule.h"
#include "nes-plan/plan_text.h"

namespace nes {
namespace {

std::string DescribeForecast(const Forecast& forecast) {
  std::string text = std::isfinite(forecast.latency)
                         ? absl::StrCat("  Latency ", DescribeSeconds(forecast.latency),
                                        " from source to sink, apart from windows\n")
                         : "  Latency without bound: a worker or link cannot keep up\n";
  for (const auto& [from, to, flow] : forecast.links) {
    absl::StrAppendFormat(&text, "  Link from %s to %s: %s rows and %s a second\n", from, to,
                          DescribeRate(flow.rows), DescribeBytes(flow.bytes));
  }
  return text;
}

}  // namespace

std::string ExplainQuery(const PlannedQuery& query, const GeneratedCode& code) {
  constexpr size_t kIndent = 2;
  const Plan& initial = *query.initial;
  const Plan optimized = initial.WithInputs({ApplyRules(initial.input())});
  std::string text = absl::StrCat("Query", query.name.empty() ? "" : " ", query.name,
                                  ", placement ", query.placement, "\n");
  if (!query.detection.empty()) absl::StrAppend(&text, "\nDetected:\n", query.detection);
  absl::StrAppend(&text, "\nInitial plan:\n", DescribePlan(initial, kIndent));
  absl::StrAppend(&text, "\nOptimized plan:\n", DescribePlan(optimized, kIndent));
  absl::StrAppend(&text, "\nEstimates:\n", DescribeForecast(query.forecast));
  if (query.quality.is_set()) text += "\nQuality of service:\n";
  for (const std::string& line : query.quality.Describe()) absl::StrAppend(&text, "  ", line, "\n");
  if (query.delegation) absl::StrAppend(&text, "\n", query.delegation->Explain());
  std::map<std::string, std::string> parts;
  for (const Plan& fragment : query.fragments)
    parts[fragment.worker()] += DescribePlan(fragment, kIndent);
  for (const std::string& worker : query.Workers()) {
    absl::StrAppend(&text, "\nOn ", worker, ":\n", parts[worker]);
    const auto generated = code.find(worker);
    if (generated != code.end() && !generated->second.empty()) {
      absl::StrAppend(&text, "\n", generated->second);
    }
  }
  return text;
}

}  // namespace nes
