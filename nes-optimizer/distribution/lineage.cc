#include "nes-optimizer/distribution/lineage.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"

namespace nes {
namespace {

// From the leaves up.
Plan Rewrite(const Plan& plan, absl::FunctionRef<Plan(const Plan&)> change) {
  if (plan.inputs().empty()) return change(plan);
  std::vector<Plan> inputs = plan.inputs();
  for (Plan& input : inputs) input = Rewrite(input, change);
  return change(plan.WithInputs(std::move(inputs)));
}

bool AllSources(const Plan& plan, absl::FunctionRef<bool(const Plan&)> holds) {
  if (plan.inputs().empty()) return holds(plan);
  return std::ranges::all_of(plan.inputs(),
                             [&](const Plan& input) { return AllSources(input, holds); });
}

}  // namespace

Plan LabelSources(const Plan& plan) {
  std::map<uint64_t, size_t> uses;  // By physical source.
  return Rewrite(plan, [&](const Plan& step) {
    const auto* source = step.As<plan::Source>();
    if (source == nullptr) return step;
    return step.Labelled(
        absl::StrCat("source ", source->physical_id, ".", uses[source->physical_id]++));
  });
}

Plan LabelStates(const Plan& plan) {
  size_t count = 0;
  return Rewrite(plan, [&](const Plan& step) {
    return step.is_stateful() ? step.Labelled(absl::StrCat("state ", ++count)) : step;
  });
}

std::string LabelOfWhole(const std::string& label) {
  return label.substr(0, label.find(' ', label.find(' ') + 1));
}

// A spent source stays where others go on, so that both sides of a join keep the same workers.
Plan DropSpentSources(const Plan& plan, const std::set<std::string>& spent,
                      const std::string& refuge) {
  std::set<std::string> busy;
  plan.ForEach([&](const Plan& step) {
    if (step.inputs().empty() && !spent.contains(step.label())) busy.insert(step.worker());
  });
  const auto is_gone = [&](const Plan& source) {
    return !busy.contains(source.worker());
  };
  const Plan pruned = Rewrite(plan, [&](const Plan& step) {
    if (step.As<plan::Union>() == nullptr) return step;
    std::vector<Plan> branches = step.inputs();
    std::erase_if(branches, [&](const Plan& branch) { return AllSources(branch, is_gone); });
    return branches.empty() ? step.input() : step.WithInputs(std::move(branches));
  });
  return Rewrite(pruned, [&](const Plan& step) {
    return step.inputs().empty() && is_gone(step) ? step.On(refuge) : step;
  });
}

bool TakesOverAllStates(const Plan& previous, const Plan& next,
                        const std::set<std::string>& spent) {
  std::set<std::string> places;
  next.ForEach([&](const Plan& step) { places.insert(step.label()); });
  const auto is_spent = [&](const Plan& source) {
    return spent.contains(source.label());
  };
  bool takes_all = true;
  previous.ForEach([&](const Plan& step) {
    if (step.is_stateful() && !places.contains(step.label()) && !AllSources(step, is_spent))
      takes_all = false;
  });
  return takes_all;
}

}  // namespace nes
