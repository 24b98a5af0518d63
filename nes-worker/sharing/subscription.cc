#include "nes-worker/sharing/subscription.h"

#include <algorithm>
#include <mutex>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"

#include "nes-worker/fragment/fragment_report.h"

namespace nes {
namespace {

// No window that starts at this time or later has had a row.
Ticks FirstUntouchedTime(const SharedPlan& shared) {
  const std::vector<PipelineState> states = shared.fragment().dataflow().Survey();
  Ticks latest = kStartOfTime;
  for (size_t index = 0; index < states.size(); ++index) {
    const auto* source = shared.fragment().plans()[index].origin.As<plan::Source>();
    if (source == nullptr) continue;
    const PipelineState& state = states[index];
    const Ticks time = source->KeepsArrivalTime() ? state.progress.watermark : state.feed.time;
    if (time != kEndOfTime) latest = std::max(latest, time);
  }
  return latest == kStartOfTime ? kStartOfTime : latest + 1;
}

proto::Report ReportOn(const SharedPlan& shared) {
  proto::Report report;
  shared.fragment().Report(report);
  AddCounts(shared.statistics(), report);
  return report;
}

proto::Report::Operator Since(const proto::Report::Operator& before, proto::Report::Operator now) {
  now.set_rows_out(now.rows_out() - before.rows_out());
  now.set_rows_read(now.rows_read() - before.rows_read());
  now.set_busy_nanoseconds(now.busy_nanoseconds() - before.busy_nanoseconds());
  return now;
}

}  // namespace

// Shared with the cut, which is made on the task queue.
struct Subscription::Parting {
  explicit Parting(const Plan& own) : labelled(SharedPlan::PipelinesOf(own)) {}

  const std::vector<PipelinePlan> labelled;
  std::mutex mutex;
  Estate estate;
  std::optional<proto::Report> report;  // At the query's last row.
};

Subscription::Subscription(std::shared_ptr<SharedPlan> shared, const Plan& own, size_t first_entry)
    : shared_(std::move(shared)),
      first_entry_(first_entry),
      parting_(std::make_shared<Parting>(own)),
      before_(ReportOn(*shared_)) {
  shared_->AddUser();
  const auto* aggregate = own.As<Aggregate>();
  ResultCursor::Terms terms{.schema = own.schema(),
                            .initial = shared_->fragment().dataflow().Survey().front().progress,
                            .has_partial_states = aggregate != nullptr && aggregate->writes_states};
  auto reader = shared_->results().AddReader();
  // Only now, so that no row of a later window can have come out before the reader was there.
  terms.whole_from = FirstUntouchedTime(*shared_);
  // If the plan has ended meanwhile, its last parcel may have passed the reader by.
  if (shared_->fragment().dataflow().Survey().front().progress.ended)
    terms.initial = Progress::OfNothing();
  cursor_ = std::make_shared<ResultCursor>(std::move(reader), std::move(terms));
}

void Subscription::Drain() {
  if (shared_->users() > 1) return EndAtCut(/*suspends=*/false);
  if (has_left_ || std::exchange(is_ending_, true)) return;
  shared_->Close();
  shared_->fragment().dataflow().Drain();
}

void Subscription::Suspend() { EndAtCut(/*suspends=*/true); }

// If the plan ends before the cut, so does the feed.
void Subscription::EndAtCut(bool suspends) {
  if (has_left_ || std::exchange(is_ending_, true)) return;
  SharedPlan& shared = *shared_;  // It lives as long as its dataflow runs.
  shared.fragment().dataflow().Cut([&shared, suspends, parting = parting_, cursor = cursor_](
                                       Thread& thread, const std::vector<PipelineState>& states) {
    std::string unsent;
    {
      const std::scoped_lock lock(parting->mutex);
      parting->report = ReportOn(shared);
      if (suspends) {
        parting->estate =
            shared.fragment().CopyEstate(parting->labelled, states, thread.arena, unsent);
      }
    }
    cursor->EndHere(suspends, std::move(unsent));
    shared.results().WakeReaders();
  });
}

void Subscription::RunOut(const Labels& labels) {
  for (size_t index = 0; index < parting_->labelled.size(); ++index) {
    if (is_ending_ || has_left_ || !labels.contains(parting_->labelled[index].origin.label()))
      continue;
    shared_->Close();
    shared_->fragment().dataflow().RunOut(index);
  }
}

bool Subscription::Leave(std::function<void()> on_end) {
  if (std::exchange(has_left_, true)) return false;
  cursor_.reset();
  {
    const std::scoped_lock lock(parting_->mutex);
    if (!parting_->report) parting_->report = ReportOn(*shared_);
  }
  return shared_->RemoveUser(std::move(on_end));
}

Estate Subscription::TakeEstate() {
  const std::scoped_lock lock(parting_->mutex);
  return std::exchange(parting_->estate, {});
}

void Subscription::Report(proto::Report& report) const {
  const std::scoped_lock lock(parting_->mutex);
  const proto::Report now = parting_->report ? *parting_->report : ReportOn(*shared_);
  report.set_rows_in(report.rows_in() + now.rows_in() - before_.rows_in());
  report.set_bad_rows(report.bad_rows() + now.bad_rows() - before_.bad_rows());
  report.set_late_rows(report.late_rows() + now.late_rows() - before_.late_rows());
  report.set_malformed_values(report.malformed_values() + now.malformed_values() -
                              before_.malformed_values());
  report.mutable_warnings()->MergeFrom(now.warnings());
  // The plan's first entry is its outlet, and the query has its own view of the second.
  const auto first = static_cast<int>(first_entry_);
  proto::Report::Operator& root = *report.mutable_operators(first);
  const proto::Report::Operator shared_root = Since(before_.operators(1), now.operators(1));
  root.set_time(shared_root.time());
  root.set_due(shared_root.due());
  root.set_busy_nanoseconds(root.busy_nanoseconds() + shared_root.busy_nanoseconds());
  if (shared_->users() > 1) root.set_connection(absl::StrCat("shared by ", shared_->users()));
  for (int index = 2; index < now.operators_size(); ++index) {
    *report.mutable_operators(first + index - 1) =
        Since(before_.operators(index), now.operators(index));
  }
}

}  // namespace nes
