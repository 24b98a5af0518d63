#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "grpc/worker_control.pb.h"
#include "nes-worker/sharing/stage.h"

namespace nes {

// Those of one worker. Only for its control thread.
class Stages {
 public:
  // Has an action run on the control thread. It is called from any thread.
  using Post = std::function<void(std::function<void()>)>;

  explicit Stages(Post post) : post_(std::move(post)) {}

  // The ids of those that `request` wants to join, but cannot.
  std::vector<uint64_t> ListClosed(const proto::Prepare& request) const;

  // The one that `order` names, if it is open. Otherwise a new one, or Aborted if it is not new.
  absl::StatusOr<std::shared_ptr<Stage>> Provide(const Stage::Order& order,
                                                 const WorkerResources& resources);

  // Counts a stage as running until the result is called, on any thread, and `on_end` has followed.
  Stage::OnEnd Track(Stage::OnEnd on_end);
  size_t running() const { return running_; }

 private:
  std::shared_ptr<Stage> FindOpen(const proto::Prepare::Stage& terms) const;

  const Post post_;
  std::map<std::pair<uint64_t, uint32_t>, std::weak_ptr<Stage>> stages_;  // By id and channel.
  size_t running_ = 0;
};

absl::Status StageHasClosed();

}  // namespace nes
