#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "nes-common/time/instant.h"
#include "nes-runtime/quality/budget.h"

namespace nes {

class Valve;

// Sets the valves of one worker, from the costs and rates that they measure. It shares out the
// threads if those are all busy while a query is behind, and otherwise that query's link. It has no
// thread: the valves call it as blocks come. Safe for concurrent use.
class Shedder {
 public:
  // `idle_seconds` is as TaskQueue::MeasureIdleSeconds.
  Shedder(size_t threads, std::function<double()> idle_seconds)
      : threads_(static_cast<double>(threads)), idle_seconds_(std::move(idle_seconds)) {}

  // `link` is the worker that the valve's rows go to. Without one, it shares its outlet with none.
  void Add(Valve& valve, const std::string& link);
  void Remove(Valve& valve);

  // Ten times a second; otherwise it returns at once.
  void ReviewIfDue(Instant now);

 private:
  struct Link {
    std::vector<Valve*> valves;
    Budget budget;
  };

  // A receiver, or else the valve that is alone with its sink.
  using LinkName = std::pair<std::string, const Valve*>;

  void ReviewThreads(double seconds, double idle, bool is_short);
  static void ReviewLink(Link& link, double seconds, bool may_be_short);

  const double threads_;
  const std::function<double()> idle_seconds_;
  std::atomic<Instant> reviewed_ = Instant();

  std::mutex mutex_;
  std::vector<Valve*> valves_;
  std::map<LinkName, Link> links_;
  Budget thread_budget_;
  double idle_so_far_ = 0;
};

}  // namespace nes
