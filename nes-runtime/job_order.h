#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "nes-common/time/instant.h"

namespace nes {

// How much a job's query would lose by waiting.
struct Urgency {
  double priority = 1;
  // Its utility is about to fall from the first of these on, falls at the second, and has nothing
  // left to lose at the third.
  Instant pressing_from = kUnknownInstant;
  Instant due = kUnknownInstant;
  Instant lost_at = kUnknownInstant;
  bool is_light = false;  // Its query needs well under a core.

  bool IsPressing(Instant now) const { return pressing_from <= now && now < lost_at; }
};

// Which waiting job goes next. Pressing ones go first, the earliest due foremost. The others take
// turns, as often as their priorities say, and get at least every fourth. Not safe for concurrent
// use.
template <typename Job>
class JobOrder {
 public:
  void Add(Job job) { plain_.push_back({std::move(job), round_ + 1}); }

  void Add(Job job, const Urgency& urgency) {
    rated_.push_back({{std::move(job), round_ + (1 / urgency.priority)}, urgency});
  }

  bool empty() const { return plain_.empty() && rated_.empty(); }

  // Otherwise the time does not matter to Take.
  bool has_urgencies() const { return !rated_.empty(); }

  // REQUIRES: !empty().
  Job Take(Instant now) {
    if (pressing_in_a_row_ < kMostPressingInARow) {
      if (std::optional<Job> job = TakePressing(now, /*only_light=*/false)) {
        ++pressing_in_a_row_;
        return *std::move(job);
      }
    }
    pressing_in_a_row_ = 0;
    return TakeInTurn();
  }

  // Nothing if there is no such job.
  std::optional<Job> TakePressing(Instant now, bool only_light) {
    auto best = rated_.end();
    for (auto entry = rated_.begin(); entry != rated_.end(); ++entry) {
      const Urgency& urgency = entry->urgency;
      if (!urgency.IsPressing(now) || (only_light && !urgency.is_light)) continue;
      if (best == rated_.end() || urgency.due < best->urgency.due) best = entry;
    }
    if (best == rated_.end()) return std::nullopt;
    Job job = std::move(best->job);
    rated_.erase(best);
    return job;
  }

 private:
  static constexpr size_t kMostPressingInARow = 3;

  struct Waiting {
    Job job;
    double round = 0;  // In which it has its turn.
  };

  struct Rated : Waiting {
    Urgency urgency;
  };

  Job TakeInTurn() {
    const auto rated = std::ranges::min_element(rated_, {}, &Waiting::round);
    const bool is_plain =
        rated == rated_.end() || (!plain_.empty() && plain_.front().round <= rated->round);
    Waiting next = std::move(is_plain ? plain_.front() : *rated);
    if (is_plain) {
      plain_.pop_front();
    } else {
      rated_.erase(rated);
    }
    round_ = next.round;
    return std::move(next.job);
  }

  std::deque<Waiting> plain_;
  std::vector<Rated> rated_;
  double round_ = 0;
  size_t pressing_in_a_row_ = 0;
};

}  // namespace nes
