#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

#include "grpc/worker_control.pb.h"
#include "nes-worker/fragment/fragment.h"
#include "nes-worker/fragment/fragment_report.h"
#include "nes-worker/resources.h"
#include "nes-worker/sharing/result_feed.h"

namespace nes {

// A part of a plan that runs once, in a dataflow of its own, for all queries that have it: an
// operator, or one end of a link. Only for the worker's control thread. Must be owned by a
// shared_ptr.
class Stage : public std::enable_shared_from_this<Stage> {
 public:
  using OnEnd = std::function<void(absl::Status)>;

  // What the first of its queries says of it.
  struct Order {
    const Plan& plan;
    const proto::Prepare::Stage& terms;
    const proto::Prepare& request;
    const Labels& inherited;
    // For the stages that it reads, by their entries.
    absl::FunctionRef<bool(size_t)> is_stage;
    absl::FunctionRef<absl::StatusOr<std::unique_ptr<Feed>>(size_t)> open_stage;
  };

  struct User {
    const void* deployment = nullptr;
    OnEnd on_end;
  };
  using Seat = std::list<User>::iterator;

  static absl::StatusOr<std::shared_ptr<Stage>> Open(const Order& order,
                                                     const WorkerResources& resources);

  // As its first query has it. The labels in the methods below are this one's.
  const Plan& plan() const { return plan_; }

  // Not once one of its inputs has ended or has been told to, nor after its last reader.
  bool IsOpen() const;

  Seat AddUser(const void* deployment) {
    return users_.insert(users_.end(), {.deployment = deployment});
  }
  size_t CountDeployments() const;

  // Null if it sends its rows to other workers, or has just closed.
  std::shared_ptr<ResultCursor> AddCursor();

  // No window that starts at this time or later has had a row here.
  Ticks FirstUntouchedTime() const;

  // Only the first call starts it, and uses `estate`. `on_end` is called once: at the stage's end,
  // or when the user is removed. It gets no error that the stage's readers get.
  void Start(Seat seat, Estate estate, OnEnd on_end);

  // It is aborted with the last one, whose `on_end` waits for that.
  void RemoveUser(Seat seat);

  // These hold for all its users. Drain the stages that it reads first, unless they are to go on.
  void Drain();
  void Suspend();
  void RunOut(const Labels& labels);

  // After its end. Empty unless it was suspended.
  const Estate& estate() const { return estate_; }

  // It has an entry for each operator of the plan.
  proto::Report Report() const;

 private:
  Stage(const Order& order, const WorkerResources& resources);

  absl::StatusOr<Outlets> OpenOutlets(const Order& order);
  void Release(const std::weak_ptr<ResultCursor>& cursor);
  void NoteEnd(const absl::Status& status);

  const Plan plan_;
  const bool has_states_;
  const WorkerResources& resources_;
  Accounts accounts_;
  std::unique_ptr<StageOutput> output_;  // Null if it ends in a Send.
  std::unique_ptr<Fragment> fragment_;
  std::list<User> users_;
  OnEnd on_last_user_end_;
  std::optional<absl::Status> outcome_;  // For its users, once it has ended.
  Estate estate_;
  bool has_started_ = false;
  bool is_closed_ = false;
  bool is_draining_ = false;
};

}  // namespace nes
