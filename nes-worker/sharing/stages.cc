#include "nes-worker/sharing/stages.h"

#include "nes-common/status.h"

namespace nes {

std::shared_ptr<Stage> Stages::FindOpen(const proto::Prepare::Stage& terms) const {
  const auto found = stages_.find({terms.id(), terms.channel()});
  std::shared_ptr<Stage> stage = found == stages_.end() ? nullptr : found->second.lock();
  return stage != nullptr && stage->IsOpen() ? stage : nullptr;
}

std::vector<uint64_t> Stages::ListClosed(const proto::Prepare& request) const {
  std::vector<uint64_t> closed;
  for (const proto::Prepare::Stage& terms : request.stages()) {
    if (!terms.is_new() && FindOpen(terms) == nullptr) closed.push_back(terms.id());
  }
  return closed;
}

absl::StatusOr<std::shared_ptr<Stage>> Stages::Provide(const Stage::Order& order,
                                                       const WorkerResources& resources) {
  if (std::shared_ptr<Stage> known = FindOpen(order.terms)) {
    if (known->plan().size() == order.plan.size()) return known;
    return InvalidInput("The plan gives one id to two different stages.");
  }
  if (!order.terms.is_new()) return StageHasClosed();
  NES_ASSIGN_OR_RETURN(std::shared_ptr<Stage> opened, Stage::Open(order, resources));
  std::erase_if(stages_, [](const auto& entry) { return entry.second.expired(); });
  stages_[{order.terms.id(), order.terms.channel()}] = opened;
  return opened;
}

Stage::OnEnd Stages::Track(Stage::OnEnd on_end) {
  ++running_;
  return [this, on_end = std::move(on_end)](const absl::Status& status) mutable {
    post_([this, on_end = std::move(on_end), status] {
      on_end(status);
      --running_;
    });
  };
}

absl::Status StageHasClosed() {
  return absl::AbortedError("An operator that the query was to share has just ended. Try again.");
}

}  // namespace nes
