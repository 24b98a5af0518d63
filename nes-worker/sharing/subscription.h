#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "grpc/worker_control.pb.h"
#include "nes-worker/sharing/result_feed.h"
#include "nes-worker/sharing/shared_plan.h"

namespace nes {

// One query's use of a shared plan. If that is running already, the query gets the windows that
// start after all of its rows so far. Nothing that is done here affects the plan's other users. Not
// safe for concurrent use.
class Subscription {
 public:
  // `own` is the query's copy of the plan, with its labels. Its root is entry `first_entry` of the
  // query's reports.
  Subscription(std::shared_ptr<SharedPlan> shared, const Plan& own, size_t first_entry);
  Subscription(const Subscription&) = delete;
  Subscription& operator=(const Subscription&) = delete;
  ~Subscription() { Leave(nullptr); }

  // Call it once.
  std::unique_ptr<Feed> MakeFeed() const { return ResultCursor::MakeFeed(cursor_); }

  void Start() { shared_->Start(); }

  // These end the feed. A suspended query gets a copy of the state and of the sources' places.
  void Drain();
  void Suspend();

  // All users have the same physical sources, so they all give the same order.
  void RunOut(const Labels& labels);

  // Once the feed has gone. Returns whether it has to wait for `on_end`. Harmless to repeat.
  bool Leave(std::function<void()> on_end);
  Estate TakeEstate();

  // Adds what the plan has done since this query joined. REQUIRES: the entries are there.
  void Report(proto::Report& report) const;

 private:
  struct Parting;

  void EndAtCut(bool suspends);

  const std::shared_ptr<SharedPlan> shared_;
  const size_t first_entry_;
  const std::shared_ptr<Parting> parting_;
  proto::Report before_;  // What the plan had done when this query joined.
  std::shared_ptr<ResultCursor> cursor_;
  bool is_ending_ = false;
  bool has_left_ = false;
};

}  // namespace nes
