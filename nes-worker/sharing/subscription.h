#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "grpc/worker_control.pb.h"
#include "nes-worker/sharing/stage.h"

namespace nes {

// One query's use of a stage. Its labels and its counts are the query's own. Only for the worker's
// control thread.
class Subscription {
 public:
  // `own` is the query's copy of the stage's plan. Its root is `entry` of the query's reports.
  Subscription(std::shared_ptr<Stage> stage, const Plan& own, size_t entry, const void* deployment);
  Subscription(const Subscription&) = delete;
  Subscription& operator=(const Subscription&) = delete;
  ~Subscription() { Leave(); }

  // For the dataflow that reads the stage, unless that is itself a stage that was there before.
  absl::StatusOr<std::unique_ptr<Feed>> OpenFeed();

  // Ask only once the feed is open, so that no row of a later window can have passed it by.
  Ticks FirstUntouchedTime() const { return stage_->FirstUntouchedTime(); }

  // Before the feed starts.
  void SkipWindowsBefore(Ticks start);

  // Takes from `estate` what the stage inherits. See Stage::Start.
  void Start(Estate& estate, Stage::OnEnd on_end);

  // The stage ends if no other query uses it. Otherwise this one leaves.
  void Drain();

  // All users get these orders.
  void Suspend();
  void RunOut(const Labels& labels);

  // Harmless to repeat.
  void Leave();

  Estate CopyEstate() const;

  // Adds what the stage has done since this query joined. REQUIRES: the entries are there, and
  // whatever reads the stage has been reported.
  void Report(proto::Report& report) const;

 private:
  const std::shared_ptr<Stage> stage_;
  const size_t entry_;
  std::optional<Stage::Seat> seat_;            // Until it leaves.
  std::map<std::string, std::string> labels_;  // The stage's, by the query's.
  std::weak_ptr<ResultCursor> cursor_;
  const proto::Report at_arrival_;
  std::optional<proto::Report> at_leaving_;
};

}  // namespace nes
