#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"

#include "nes-runtime/statistics.h"
#include "nes-worker/fragment/fragment.h"
#include "nes-worker/resources.h"
#include "nes-worker/sharing/result_codec.h"

namespace nes {

// An aggregate or a join over fixed windows, with all that leads to it from shared sources. It runs
// once, in a dataflow of its own, for all queries of this worker that have it. Not safe for
// concurrent use. Must be owned by a shared_ptr.
class SharedPlan : public std::enable_shared_from_this<SharedPlan> {
 public:
  // Whether `plan` is of that kind. Other windows have no start at which a later query could join.
  static bool Admits(const Plan& plan, const ConnectorContext& context);

  // Those of its dataflow. The first is fed by the operator.
  static std::vector<PipelinePlan> PipelinesOf(const Plan& plan);

  static absl::StatusOr<std::shared_ptr<SharedPlan>> Open(const Plan& plan,
                                                          const WorkerResources& resources);

  Fragment& fragment() const { return *fragment_; }
  SharedResults& results() const { return *results_; }
  const Statistics& statistics() const { return statistics_; }
  size_t users() const { return users_; }

  // Not once one of its sources has ended, or has been told to.
  bool IsOpen() const;
  void Close() { is_closed_ = true; }

  void AddUser() { ++users_; }

  // Harmless to repeat.
  void Start();

  // It is aborted with the last user. Returns whether that has to wait for `on_end`.
  bool RemoveUser(std::function<void()> on_end);

 private:
  explicit SharedPlan(uint64_t quota) : results_(std::make_shared<SharedResults>(quota)) {}

  void OnEnd(const absl::Status& status);

  const std::shared_ptr<SharedResults> results_;
  Statistics statistics_;
  std::unique_ptr<Fragment> fragment_;
  size_t users_ = 0;
  bool has_started_ = false;
  bool is_closed_ = false;

  mutable std::mutex mutex_;
  bool has_ended_ = false;
  std::function<void()> on_end_;
};

// Those of one worker. Not safe for concurrent use.
class SharedPlans {
 public:
  // One that is open and does the same as `plan`, or else a new one.
  absl::StatusOr<std::shared_ptr<SharedPlan>> Provide(const Plan& plan,
                                                      const WorkerResources& resources);

 private:
  std::map<std::string, std::weak_ptr<SharedPlan>> plans_;
};

}  // namespace nes
