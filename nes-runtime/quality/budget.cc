#include "nes-runtime/quality/budget.h"

#include <algorithm>
#include <cmath>

namespace nes {
namespace {

constexpr double kFirstCut = 0.7;
constexpr double kFurtherCut = 0.5;

// One query's way from an allowance to a lower one.
struct Concession {
  size_t demand = 0;
  double allowance = 0;  // That it gives up.
  double price = 0;      // In utility, for each unit of cost that is freed.
};

// Follows the curve's upper hull, so that a steep loss counts together with any plain behind it.
void ListConcessions(const Demand& demand, size_t index, std::vector<Concession>& concessions) {
  if (demand.cost <= 0 || demand.least >= 1) return;
  for (size_t from = Demand::kSteps; from > 0;) {
    const auto towards = [&](size_t step) {
      const double allowance = demand.AllowanceAt(from) - demand.AllowanceAt(step);
      const double loss = demand.utility[from] - demand.utility[step];
      return Concession{index, allowance, loss / (allowance * demand.cost)};
    };
    size_t best = from - 1;
    for (size_t step = 0; step < from; ++step) {
      if (towards(step).price < towards(best).price) best = step;
    }
    concessions.push_back(towards(best));
    from = best;
  }
}

}  // namespace

double Demand::AllowanceAt(size_t step) const {
  return std::lerp(least, 1.0, static_cast<double>(step) / kSteps);
}

std::vector<double> ShareOut(absl::Span<const Demand> demands, double limit) {
  std::vector<Concession> concessions;
  double excess = -limit;
  for (size_t index = 0; index < demands.size(); ++index) {
    excess += demands[index].cost;
    ListConcessions(demands[index], index, concessions);
  }
  std::ranges::sort(concessions, {}, &Concession::price);
  std::vector<double> allowances(demands.size(), 1);
  for (const Concession& concession : concessions) {
    if (excess <= 0) break;
    const Demand& demand = demands[concession.demand];
    const double given_up = std::min(concession.allowance, excess / demand.cost);
    double& allowance = allowances[concession.demand];
    allowance = std::max(allowance - given_up, demand.least);
    excess -= concession.allowance * demand.cost;
  }
  return allowances;
}

std::vector<double> Budget::Review(absl::Span<const Demand> demands, const Period& period) {
  double wanted = 0;
  double used = 0;
  for (const Demand& demand : demands) {
    wanted += demand.cost;
    used += demand.cost * demand.allowance;
  }
  seconds_in_the_dark_ =
      period.is_short || period.spare ? 0 : seconds_in_the_dark_ + period.seconds;
  if (period.is_short) {
    limit_ = (was_short_ ? kFurtherCut : kFirstCut) * used;
  } else if (limit_ && period.spare) {
    limit_ = used + *period.spare;
  } else if (limit_ && !period.is_tight) {
    // Slowly near what is known to fit, and then ever faster, in case the shortage has passed.
    *limit_ *= std::exp2(period.seconds * (0.5 + (2 * seconds_in_the_dark_)));
  }
  was_short_ = period.is_short;
  if (limit_ && *limit_ >= wanted) limit_.reset();
  return ShareOut(demands, limit_.value_or(wanted + 1));
}

}  // namespace nes
