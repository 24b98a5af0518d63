#include "nes-runtime/dataflow/ended_feed.h"

#include <utility>

namespace nes {
namespace {

class ProgressTask final : public Task {
 public:
  explicit ProgressTask(Progress progress) : progress_(progress) {}

  absl::Status Run(Thread& /*thread*/, Pipeline /*pipeline*/) override { return absl::OkStatus(); }
  absl::StatusOr<Progress> Retire(absl::Status /*outcome*/) override { return progress_; }

 private:
  const Progress progress_;
};

class EndedFeed final : public Feed {
 public:
  explicit EndedFeed(Progress progress) : task_(std::make_unique<ProgressTask>(progress)) {}

  void Start(Wake /*wake*/) override {}
  std::unique_ptr<Task> Take() override { return std::move(task_); }

 private:
  std::unique_ptr<Task> task_;
};

}  // namespace

std::unique_ptr<Task> MakeProgressTask(Progress progress) {
  return std::make_unique<ProgressTask>(progress);
}

std::unique_ptr<Feed> MakeEndedFeed(Progress progress) {
  return std::make_unique<EndedFeed>(progress);
}

}  // namespace nes
