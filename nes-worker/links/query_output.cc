#include "nes-worker/links/query_output.h"

#include <utility>

#include "nes-runtime/dataflow/wake_relay.h"

namespace nes {

struct QueryOutput::Lasting {
  std::shared_ptr<QueryOutput> owner;
  std::unique_ptr<Outlet> outlet;
  WakeRelay relay;
};

class QueryOutput::Loan final : public Outlet {
 public:
  explicit Loan(std::shared_ptr<Lasting> lasting)
      : lasting_(std::move(lasting)), outlet_(*lasting_->outlet) {}

  absl::Status Start(Wake wake) override {
    lasting_->owner->is_suspended_ = false;
    Wake first = lasting_->relay.PassTo(std::move(wake));
    return first ? outlet_.Start(std::move(first)) : absl::OkStatus();
  }

  void Encode(const Batch& batch, Arena& arena, std::string& bytes) const override {
    outlet_.Encode(batch, arena, bytes);
  }

  absl::Status Write(std::vector<Chunk> chunks, Progress progress) override {
    // A query that is being stopped has no next generation, though its stages may have.
    const bool goes_on = progress.has_ended_for_now() && lasting_.use_count() > 1;
    progress.ended = progress.ended && !goes_on;
    lasting_->owner->is_suspended_ = goes_on;
    lasting_->owner->has_ended_ = progress.ended;
    progress.is_suspended = false;
    return outlet_.Write(std::move(chunks), progress);
  }

  absl::StatusOr<Backlog> backlog() const override { return outlet_.backlog(); }
  double MeasureQueueing(Instant now) const override { return outlet_.MeasureQueueing(now); }
  bool is_satisfied() const override { return outlet_.is_satisfied(); }
  void Interrupt() override { outlet_.Interrupt(); }

 private:
  const std::shared_ptr<Lasting> lasting_;
  Outlet& outlet_;
};

std::vector<std::unique_ptr<Outlet>> QueryOutput::Begin(
    std::vector<std::unique_ptr<Outlet>> outlets) {
  for (std::unique_ptr<Outlet>& outlet : outlets) {
    auto lasting = std::make_shared<Lasting>(
        Lasting{.owner = shared_from_this(), .outlet = std::move(outlet)});
    outlets_.push_back(lasting);
    outlet = std::make_unique<Loan>(std::move(lasting));
  }
  return outlets;
}

absl::StatusOr<std::vector<std::unique_ptr<Outlet>>> QueryOutput::Continue() {
  std::vector<std::unique_ptr<Outlet>> loans;
  for (const std::weak_ptr<Lasting>& outlet : outlets_) {
    if (auto lasting = outlet.lock()) loans.push_back(std::make_unique<Loan>(std::move(lasting)));
  }
  if (!loans.empty() && loans.size() == outlets_.size()) return loans;
  return absl::FailedPreconditionError("The query has just ended.");
}

}  // namespace nes
