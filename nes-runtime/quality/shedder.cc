#include "nes-runtime/quality/shedder.h"

#include <algorithm>
#include <utility>

#include "nes-runtime/quality/valve.h"

namespace nes {
namespace {

constexpr double kReviewSeconds = 0.1;

// As parts of all threads' time: less idleness means none, and more is given back.
constexpr double kSaturated = 0.04;
constexpr double kHeadroom = 0.1;

}  // namespace

void Shedder::Add(Valve& valve, const std::string& link) {
  const std::scoped_lock lock(mutex_);
  valves_.push_back(&valve);
  links_[{link, link.empty() ? &valve : nullptr}].valves.push_back(&valve);
}

void Shedder::Remove(Valve& valve) {
  const std::scoped_lock lock(mutex_);
  std::erase(valves_, &valve);
  for (auto& [name, link] : links_) std::erase(link.valves, &valve);
  std::erase_if(links_, [](const auto& entry) { return entry.second.valves.empty(); });
}

void Shedder::ReviewIfDue(Instant now) {
  if (SecondsBetween(reviewed_, now) < kReviewSeconds) return;
  const std::scoped_lock lock(mutex_);
  const double seconds = SecondsBetween(reviewed_, now);
  if (seconds < kReviewSeconds) return;
  reviewed_ = now;
  const double idle_before = std::exchange(idle_so_far_, idle_seconds_());
  const double idle = (idle_so_far_ - idle_before) / seconds;
  bool is_any_behind = false;
  for (Valve* valve : valves_) {
    valve->EndPeriod(now);
    is_any_behind |= valve->standing() == Valve::Standing::kBehind;
  }
  const bool is_saturated = idle < kSaturated * threads_;
  ReviewThreads(seconds, idle, is_any_behind && is_saturated);
  for (auto& [name, link] : links_) ReviewLink(link, seconds, /*may_be_short=*/!is_saturated);
}

// Queries without a valve may fill all idle time, and then nobody can tell what is spare.
void Shedder::ReviewThreads(double seconds, double idle, bool is_short) {
  std::vector<Demand> demands;
  demands.reserve(valves_.size());
  Budget::Period period{.seconds = seconds, .is_short = is_short};
  for (const Valve* valve : valves_) {
    demands.push_back(valve->DemandFor(Valve::kThreads));
    period.is_tight |= valve->standing() == Valve::Standing::kSlipping;
  }
  if (idle >= kSaturated * threads_) period.spare = std::max(idle - (kHeadroom * threads_), 0.0);
  const std::vector<double> allowances = thread_budget_.Review(demands, period);
  for (size_t index = 0; index < valves_.size(); ++index)
    valves_[index]->Allow(Valve::kThreads, allowances[index]);
}

// A query that has kept up on the link is spared: the others may be waiting for something else.
void Shedder::ReviewLink(Link& link, double seconds, bool may_be_short) {
  std::vector<Valve*> rivals;
  std::vector<Demand> demands;
  Budget::Period period{.seconds = seconds};
  for (Valve* valve : link.valves) {
    const Valve::Standing standing = valve->standing();
    const bool is_short = may_be_short && standing == Valve::Standing::kBehind;
    if (!is_short && !valve->is_limited_by(Valve::kOutlet)) continue;
    rivals.push_back(valve);
    demands.push_back(valve->DemandFor(Valve::kOutlet));
    period.is_short |= is_short;
    period.is_tight |= standing != Valve::Standing::kKeepingUp;
  }
  const std::vector<double> allowances = link.budget.Review(demands, period);
  for (size_t index = 0; index < rivals.size(); ++index)
    rivals[index]->Allow(Valve::kOutlet, allowances[index]);
}

}  // namespace nes
