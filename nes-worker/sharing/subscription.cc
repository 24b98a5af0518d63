#include "nes-worker/sharing/subscription.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

#include "nes-worker/sharing/stages.h"

namespace nes {
namespace {

std::vector<std::string> ListLabels(const Plan& plan) {
  std::vector<std::string> labels;
  plan.ForEach([&](const Plan& step) { labels.push_back(step.label()); });
  return labels;
}

proto::Report::Operator Since(const proto::Report::Operator& before, proto::Report::Operator now) {
  now.set_rows_out(now.rows_out() - before.rows_out());
  now.set_rows_read(now.rows_read() - before.rows_read());
  now.set_busy_nanoseconds(now.busy_nanoseconds() - before.busy_nanoseconds());
  return now;
}

void AddCountsSince(const proto::Report& before, const proto::Report& now, proto::Report& sums) {
  sums.set_rows_in(sums.rows_in() + now.rows_in() - before.rows_in());
  sums.set_bad_rows(sums.bad_rows() + now.bad_rows() - before.bad_rows());
  sums.set_late_rows(sums.late_rows() + now.late_rows() - before.late_rows());
  sums.set_malformed_values(sums.malformed_values() + now.malformed_values() -
                            before.malformed_values());
  sums.mutable_warnings()->MergeFrom(now.warnings());
  for (int index = 0; index < now.links_size(); ++index) {
    proto::Report::Link& link = *sums.add_links() = now.links(index);
    link.set_rows(link.rows() - before.links(index).rows());
    link.set_bytes(link.bytes() - before.links(index).bytes());
  }
}

}  // namespace

Subscription::Subscription(std::shared_ptr<Stage> stage, const Plan& own, size_t entry,
                           const void* deployment)
    : stage_(std::move(stage)),
      entry_(entry),
      seat_(stage_->AddUser(deployment)),
      at_arrival_(stage_->Report()) {
  const std::vector<std::string> ours = ListLabels(own);
  const std::vector<std::string> theirs = ListLabels(stage_->plan());
  for (size_t index = 0; index < ours.size(); ++index) {
    if (!ours[index].empty()) labels_[ours[index]] = theirs[index];
  }
}

absl::StatusOr<std::unique_ptr<Feed>> Subscription::OpenFeed() {
  std::shared_ptr<ResultCursor> cursor = stage_->AddCursor();
  if (cursor == nullptr) return StageHasClosed();
  cursor_ = cursor;
  return MakeResultFeed(std::move(cursor));
}

void Subscription::SkipWindowsBefore(Ticks start) {
  if (const std::shared_ptr<ResultCursor> cursor = cursor_.lock()) cursor->whole_from = start;
}

void Subscription::Start(Estate& estate, Stage::OnEnd on_end) {
  if (!seat_) return on_end(absl::OkStatus());
  Estate inherited;
  for (const auto& [ours, theirs] : labels_) {
    if (auto entry = estate.sources.extract(ours))
      inherited.sources.emplace(theirs, std::move(entry.mapped()));
    if (auto entry = estate.states.extract(ours))
      inherited.states.emplace(theirs, std::move(entry.mapped()));
  }
  stage_->Start(*seat_, std::move(inherited), std::move(on_end));
}

void Subscription::Drain() {
  if (seat_ && stage_->CountDeployments() == 1) return stage_->Drain();
  Leave();
}

void Subscription::Suspend() {
  if (seat_) stage_->Suspend();
}

void Subscription::RunOut(const Labels& labels) {
  Labels meant;
  for (const auto& [ours, theirs] : labels_) {
    if (labels.contains(ours)) meant.insert(theirs);
  }
  if (seat_) stage_->RunOut(meant);
}

void Subscription::Leave() {
  if (!seat_) return;
  at_leaving_ = stage_->Report();
  stage_->RemoveUser(*std::exchange(seat_, std::nullopt));
}

Estate Subscription::CopyEstate() const {
  Estate copy;
  if (!seat_) return copy;
  const Estate& estate = stage_->estate();
  for (const auto& [ours, theirs] : labels_) {
    if (estate.sources.contains(theirs))
      copy.sources.emplace(ours, estate.sources.at(theirs).Copy());
    if (estate.states.contains(theirs)) copy.states.emplace(ours, estate.states.at(theirs));
  }
  return copy;
}

void Subscription::Report(proto::Report& report) const {
  const proto::Report now = at_leaving_ ? *at_leaving_ : stage_->Report();
  AddCountsSince(at_arrival_, now, report);
  if (seat_) report.set_memory_bytes(report.memory_bytes() + now.memory_bytes());
  const auto first = static_cast<int>(entry_);
  for (int index = 1; index < now.operators_size(); ++index) {
    *report.mutable_operators(first + index) =
        Since(at_arrival_.operators(index), now.operators(index));
  }
  // The rest of the root's entry is how its reader sees it.
  proto::Report::Operator& root = *report.mutable_operators(first);
  const proto::Report::Operator shared = Since(at_arrival_.operators(0), now.operators(0));
  root.set_time(shared.time());
  root.set_due(shared.due());
  root.set_busy_nanoseconds(root.busy_nanoseconds() + shared.busy_nanoseconds());
  if (const size_t users = stage_->CountDeployments(); seat_ && users > 1) {
    const std::string lag = root.connection();
    root.set_connection(absl::StrCat("shared by ", users, lag.empty() ? "" : ", ", lag));
  }
}

}  // namespace nes
