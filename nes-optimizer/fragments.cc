#include "nes-optimizer/fragments.h"

#include <utility>

namespace nes {
namespace {

// Returns the part of `plan` that is on its root's worker, and adds the rest to `fragments`.
Plan Cut(const Plan& plan, bool is_paced, const Routes& routes, std::vector<Plan>& fragments) {
  const bool paces_inputs = plan.PacesInputs(is_paced);
  std::vector<Plan> inputs = plan.inputs();
  for (Plan& input : inputs) {
    input = Cut(input, paces_inputs, routes, fragments);
    while (input.worker() != plan.worker()) {
      const std::string sender = input.worker();
      const std::string& receiver = routes.NextHop(sender);
      const auto channel = static_cast<ChannelId>(fragments.size() + 1);
      fragments.emplace_back(plan::Send{channel, receiver, paces_inputs}, std::vector{input},
                             sender);
      input = Plan(plan::Receive{channel, sender, input.schema()}, {}, receiver);
    }
  }
  return plan.WithInputs(std::move(inputs));
}

}  // namespace

std::vector<Plan> CutIntoFragments(const Plan& placed, const Routes& routes) {
  std::vector<Plan> fragments;
  Plan last = Cut(placed, /*is_paced=*/false, routes, fragments);
  fragments.push_back(std::move(last));
  return fragments;
}

}  // namespace nes
